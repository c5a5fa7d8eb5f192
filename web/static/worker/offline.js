// The service worker that caches the hosted site for offline use. The page itself is
// fetched network-first, so that an outdated version is never served while online.
const prefix = `awv ${registration.scope} `;
const cacheName = prefix + "{{version}}";
const assetURLs = "{{files}}".split(" ").map((path) => new URL(path, location).href);

addEventListener("install", (event) => {
  const page = new Request(registration.scope, { cache: "no-cache" });
  event.waitUntil(caches.open(cacheName)
    .then((cache) => cache.addAll([page, ...assetURLs]))
    .then(() => skipWaiting()));
});

addEventListener("activate", (event) => {
  // Other sites may share the origin, so only caches with this site's prefix are deleted.
  const isOutdated = (name) => name.startsWith(prefix) && name !== cacheName;
  event.waitUntil(caches.keys()
    .then((names) => Promise.all(names.filter(isOutdated).map((name) => caches.delete(name))))
    .then(() => clients.claim()));
});

addEventListener("fetch", (event) => {
  const url = event.request.url.split("#")[0];
  const readCache = (key) => caches.match(key, { cacheName });
  if (url === registration.scope || url === registration.scope + "index.html") {
    const networkResponse = fetch(url, { cache: "no-cache", redirect: "manual" });
    event.respondWith(networkResponse.catch(() => readCache(registration.scope)));
  } else if (assetURLs.includes(url)) {
    event.respondWith(readCache(url).then((response) => response ?? fetch(event.request)));
  }
});
