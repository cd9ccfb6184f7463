// Storage, files, the clipboard and the address bar.

const PREFIX = "proviso.v1.";
const FILE_LIMIT = 1 << 20;

export function isEmbedded(): boolean {
  return new URLSearchParams(location.search).has("embed");
}

/** Storage throws when it is blocked or full. An embedded page leaves it alone, so slides never touch saved work. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return isEmbedded() ? undefined : use(localStorage);
  } catch {
    return undefined;
  }
}

export function load(name: string): string | undefined {
  return withStorage((storage) => storage.getItem(PREFIX + name) ?? undefined);
}

export function save(name: string, text?: string): void {
  withStorage((storage) =>
    text === undefined ? storage.removeItem(PREFIX + name) : storage.setItem(PREFIX + name, text),
  );
}

/** JSON, with each number that a double might not hold exactly left as a string of its digits. */
export function parseExactly(json: string): unknown {
  const keepDigits = (_: string, value: unknown, { source = "" } = {}): unknown =>
    typeof value === "number" && (source.length > 15 || !Number.isFinite(value)) ? source : value;
  return JSON.parse(json, keepDigits);
}

/** Calls `visit` with the fragment, now and whenever it changes. */
export function watchFragment(visit: (fragment: string) => void): void {
  addEventListener("hashchange", () => visit(location.hash.slice(1)));
  visit(location.hash.slice(1));
}

export function replaceFragment(fragment: string): void {
  history.replaceState(null, "", `#${fragment}`);
}

/** Shows `theme`, or the system's if it is neither "light" nor "dark", and says whether that is dark. */
export function applyTheme(theme: string): boolean {
  const wanted = theme || new URLSearchParams(location.search).get("theme");
  const isDark = wanted === "dark" || (wanted !== "light" && matchMedia("(prefers-color-scheme: dark)").matches);
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
  return isDark;
}

export function showDialog(id: string): void {
  document.querySelector<HTMLDialogElement>(`dialog#${id}`)?.showModal();
}

export function reveal(selector: string): void {
  document.querySelector(selector)?.scrollIntoView({ block: "nearest" });
}

export async function copy(text: string): Promise<void> {
  await navigator.clipboard.writeText(text);
}

export function download(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The text of the file that `event` dropped or chose, if there is one. */
export async function readFile(event: Event): Promise<string | undefined> {
  const input = event.target instanceof HTMLInputElement && event.type === "change" ? event.target : undefined;
  const file = event instanceof DragEvent ? event.dataTransfer?.files[0] : input?.files?.[0];
  if (input) input.value = "";
  if (file && file.size > FILE_LIMIT)
    throw new Error(`${file.name} is over 1 MB. The command line takes larger files.`);
  return file?.text();
}
