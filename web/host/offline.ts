// The page's side of the service worker. Browsers have none on plain HTTP or in a sandboxed frame.
function workers(): ServiceWorkerContainer | undefined {
  try {
    return navigator.serviceWorker;
  } catch {
    return undefined;
  }
}

/** Stores the page for offline use, and calls `offer` when a newer release is ready. */
export async function watchReleases(offer: () => void): Promise<void> {
  const container = workers();
  const registration = await container?.register("offline.js").catch(() => undefined);
  if (!container || !registration) return;
  // A page of one release must not start workers of the next. The first worker to take charge changes no file.
  let isControlled = container.controller !== null;
  container.addEventListener("controllerchange", () => {
    if (isControlled) location.reload();
    isControlled = true;
  });
  const check = (): void => {
    if (registration.waiting && container.controller) offer();
  };
  const watch = (): void => registration.installing?.addEventListener("statechange", check);
  registration.addEventListener("updatefound", watch);
  watch();
  check();
  await registration.update().catch(() => undefined);
}

export async function switchRelease(): Promise<void> {
  (await workers()?.getRegistration())?.waiting?.postMessage({ activate: true });
}

/** On a first visit, Z3 or CPython may have been fetched before the service worker could see it. */
export async function keepOffline(part: string): Promise<void> {
  (await workers()?.ready)?.active?.postMessage({ keep: part });
}
