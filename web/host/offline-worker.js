// The service worker. It answers for the files of one release, and lets every other request by.

/**
 * Set by the build. A file with a `part` is large, and is stored only once it has been needed.
 * @type {{ path: string, hash: string, part?: string }[]}
 */
const files = RELEASE_FILES;
const { scope } = registration;
const opened = caches.open(`proviso ${scope}`);

/**
 * Files are stored by content, so a new release downloads only what changed.
 * @param {typeof files[number]} file
 */
const keyOf = (file) => `${scope}${file.path}?${file.hash}`;

/**
 * @param {typeof files[number]} file
 * @param {(storing: Promise<void>) => void} wait
 * @returns {Promise<Response>}
 */
async function obtain(file, wait) {
  const cache = await opened;
  const stored = await cache.match(keyOf(file));
  if (stored) return stored;
  // Hosts redirect `index.html` to the folder, and a redirected response cannot answer a navigation.
  const response = await fetch(scope + file.path.replace(/^index\.html$/, ""), { cache: "no-cache" });
  if (response.ok) wait(cache.put(keyOf(file), response.clone()));
  return response;
}

/** @param {string | undefined} part */
async function store(part) {
  const storing = [];
  const wanted = files.filter((file) => file.part === part);
  const responses = await Promise.all(wanted.map((file) => obtain(file, (put) => storing.push(put))));
  if (!responses.every((response) => response.ok)) throw new Error("a file of this release is missing");
  await Promise.all(storing);
}

async function dropOtherReleases() {
  const [cache, current] = [await opened, new Set(files.map(keyOf))];
  for (const request of await cache.keys()) if (!current.has(request.url)) await cache.delete(request);
  await clients.claim();
}

addEventListener("install", (event) => event.waitUntil(store(undefined)));
addEventListener("activate", (event) => event.waitUntil(dropOtherReleases()));
addEventListener("message", (event) => event.waitUntil(event.data.activate ? skipWaiting() : store(event.data.keep)));
addEventListener("fetch", (event) => {
  const [address] = event.request.url.split(/[?#]/);
  const file = files.find(({ path }) => scope + path === (address === scope ? `${scope}index.html` : address));
  if (file && event.request.method === "GET") event.respondWith(obtain(file, (put) => event.waitUntil(put)));
});
