// Starts the wasm. It accepts files from the first paint onwards, so that none is lost while the wasm loads.
(() => {
  const html = document.documentElement;
  const byID = (id) => document.getElementById(id);

  // A shared HTML file embeds the wasm and its run as base64. Removing them leaves the
  // original page, from which another shared file can be exported.
  function extractEmbeddedFile(className) {
    const parts = [...document.querySelectorAll(`script.${className}`)].map((element) => {
      const text = atob(element.textContent);
      const bytes = new Uint8Array(text.length);
      for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
      element.remove();
      return new Blob([bytes]);
    });
    return parts.length ? new File(parts, "The shared run") : null;
  }
  const sharedWasm = extractEmbeddedFile("awv-wasm");
  const sharedRun = extractEmbeddedFile("awv-run");
  const originalHTML = html.cloneNode(true);
  originalHTML.querySelector(".gallery")?.remove();
  delete originalHTML.dataset.relay;
  // The wasm as a Blob. A host that sends "Content-Encoding: gzip" for it makes it arrive decompressed.
  let wasm;

  // go-app reads storage on startup, and crashes if access is blocked.
  for (const name of ["localStorage", "sessionStorage"]) {
    try {
      window[name].length;
    } catch {
      const throwBlockedError = () => { throw new Error("this browser blocks storage"); };
      const stub = { length: 0, key: () => null, getItem: () => null, setItem: throwBlockedError, removeItem() {} };
      Object.defineProperty(window, name, { value: stub });
    }
  }

  // Until Go registers its handlers, the most recent request to open something is stored.
  let handlers;
  let pendingRequest;
  function submitRequest(request) {
    byID("reopen-hint").hidden = true;
    if (handlers) return request();
    pendingRequest = request;
    html.dataset.waiting = "";
  }

  const openedNamesKey = "awv.opened";
  function openFiles(files) {
    submitRequest(() => handlers.openFiles(files));
    files.then((items) => {
      const names = [...new Set(items.map((item) => item.path.split("/")[0]))];
      const maxNameCount = 5;
      const remainder = names.length > maxNameCount ? ` and ${names.length - maxNameCount} more` : "";
      sessionStorage.setItem(openedNamesKey, names.slice(0, maxNameCount).join(", ") + remainder);
    }).catch(() => {});
  }

  // A reload discards dropped files, whereas a demo, a URL and a directory handle are opened again from the route.
  const route = new URLSearchParams(location.hash.slice(1));
  const showedRuns = route.has("run") || route.get("screen") === "runs";
  const isRestorable = sharedRun || ["demo", "url", "data", "handle"].some((name) => route.has(name));
  if (showedRuns && !isRestorable && sessionStorage.getItem(openedNamesKey)) {
    byID("reopen-hint").querySelector("b").textContent = sessionStorage.getItem(openedNamesKey);
    byID("reopen-hint").hidden = false;
    addEventListener("popstate", () => byID("reopen-hint").hidden = true);
  }

  const directoryStore = createDirectoryStore();
  function openDirectory(id) {
    submitRequest(() => handlers.openDirectory(id));
    renderRecentDirectories(directoryStore, openDirectory);
  }
  if (window.showDirectoryPicker && !sharedRun) renderRecentDirectories(directoryStore, openDirectory);

  // A directory handle can be followed and reopened. The input element gives only a snapshot.
  function pickDirectory() {
    if (!window.showDirectoryPicker) return byID("open-folder").click();
    showDirectoryPicker({ id: "logs" }).then(directoryStore.add).then(openDirectory, (error) => {
      // A cross-origin frame may not show the picker.
      if (error.name === "SecurityError") byID("open-folder").click();
    });
  }

  window.awv = {
    setHandlers(openFiles, openDirectory) {
      handlers = { openFiles, openDirectory };
      delete html.dataset.waiting;
      pendingRequest?.();
    },
    pickDirectory,
    async watchDirectory(id, isIgnored) {
      const entry = await directoryStore.find(id);
      if (!entry) throw new Error("This browser does not remember the folder of this URL. Choose it again.");
      if (await entry.handle.queryPermission() !== "granted") {
        throw new Error(`The browser needs your permission to read ${entry.handle.name} again. Click it under Recent directories.`);
      }
      return createDirectoryWatcher(entry.handle, isIgnored);
    },
    files: createFileAccess(),
    getAppFiles: async () => ({
      index: `<!doctype html>\n${originalHTML.outerHTML}\n`,
      wasm: await ensureGzipped(wasm),
    }),
  };

  async function listEntry(entry, isInDirectory) {
    if (entry.isFile) {
      const reopen = () => new Promise((resolve, reject) => entry.file(resolve, reject));
      return [{ path: entry.fullPath.slice(1), isInDirectory, reopen }];
    }
    const reader = entry.createReader();
    const childLists = [];
    for (;;) {
      const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
      if (batch.length === 0) return (await Promise.all(childLists)).flat();
      childLists.push(...batch.map((child) => listEntry(child, true)));
    }
  }

  function describeFile(file) {
    return { file, path: file.webkitRelativePath || file.name, isInDirectory: !!file.webkitRelativePath };
  }

  // Adds sizes and modification times. Each takes a round trip to the file system, so long lists are skipped.
  // A file that fails here is reported when it is read.
  async function addMetadata(items) {
    const maxItemCount = 100;
    if (items.length > maxItemCount) return items;
    return Promise.all(items.map(async (item) => {
      const file = item.file ?? await item.reopen().catch(() => undefined);
      return { ...item, file, size: file?.size, lastModified: file?.lastModified };
    }));
  }

  const hasFiles = (event) => event.dataTransfer?.types.includes("Files");
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    html.dataset.dropping = "";
  });
  addEventListener("dragleave", (event) => event.relatedTarget || delete html.dataset.dropping);
  addEventListener("drop", (event) => {
    delete html.dataset.dropping;
    if (!hasFiles(event) || event.defaultPrevented) return;
    event.preventDefault();
    // The items become invalid when this handler returns, so all entries are obtained synchronously.
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry ? listEntry(entry, false) : [describeFile(item.getAsFile())];
    });
    openFiles(Promise.all(items).then((lists) => addMetadata(lists.flat())));
  });
  for (const input of [byID("open-files"), byID("open-folder")]) {
    input.addEventListener("change", () => {
      if (input.files.length) openFiles(addMetadata([...input.files].map(describeFile)));
      input.value = "";
    });
  }
  document.querySelector("[data-picks=open-files]").addEventListener("click", () => byID("open-files").click());
  document.querySelector("[data-picks=open-folder]").addEventListener("click", pickDirectory);

  if (sharedRun) {
    html.dataset.shared = "";
    openFiles(addMetadata([describeFile(sharedRun)]));
  }

  function showFatalError(reason) {
    if (!byID("stopped").hidden) return;
    html.dataset.state = "error";
    byID("stopped-reason").textContent = reason;
    byID("stopped").hidden = false;
    byID("dialog")?.close();
    for (const child of document.body.children) child.inert = child.id !== "stopped";
    byID("stopped-reload").focus();
  }
  const crashMessage = "It ran out of memory or met a fault of its own. The browser's console has the details.";
  // A wasm trap or a stack overflow leaves Go in an inconsistent state without exiting.
  addEventListener("error", ({ error }) => /wasm-function/.test(error?.stack) && showFatalError(crashMessage));
  byID("stopped-reload").addEventListener("click", () => location.reload());
  // The URL may refer to the input that caused the crash.
  byID("stopped-home").addEventListener("click", () => {
    history.replaceState(null, "", location.pathname);
    location.reload();
  });

  async function isGzipped(blob) {
    const magic = new Uint8Array(await blob.slice(0, 2).arrayBuffer());
    return magic[0] === 0x1f && magic[1] === 0x8b;
  }

  async function ensureGzipped(blob) {
    if (await isGzipped(blob)) return blob;
    return new Response(blob.stream().pipeThrough(new CompressionStream("gzip"))).blob();
  }

  // Decompression leaves 50 MB of garbage, which terminating a worker frees sooner than the page would.
  function compileWasm(blob) {
    const worker = createWorker(() => {
      onmessage = ({ data: { buffer, gzipped } }) => {
        const { body } = new Response(buffer);
        const code = gzipped ? body.pipeThrough(new DecompressionStream("gzip")) : body;
        const response = new Response(code, { headers: { "Content-Type": "application/wasm" } });
        WebAssembly.compileStreaming(response).then(
          (module) => postMessage({ module }),
          ({ message }) => postMessage({ message }));
      };
    });
    // In WebKit the worker of a file:// page cannot read a Blob.
    const input = Promise.all([blob.arrayBuffer(), isGzipped(blob)]);
    return new Promise((resolve, reject) => {
      worker.onmessage = ({ data }) => data.module ? resolve(data.module) : reject(data);
      worker.onerror = worker.onmessageerror = () => reject({ message: "this browser could not run a worker" });
      input.then(([buffer, gzipped]) => worker.postMessage({ buffer, gzipped }, [buffer]), reject);
    }).finally(() => worker.terminate());
  }

  async function startWasm() {
    const response = sharedWasm ? new Response(sharedWasm) : await fetch(html.dataset.wasm);
    if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
    wasm = await response.blob();
    const go = new Go();
    const instance = await WebAssembly.instantiate(await compileWasm(wasm), go.importObject);
    // No offline cache: a relay's page requires the relay, and a shared file is self-contained.
    if (!sharedWasm && !("relay" in html.dataset)) navigator.serviceWorker?.register("offline.js").catch(() => {});
    await go.run(instance);
    showFatalError(crashMessage);
  }
  startWasm().catch((error) => showFatalError(`It could not start: ${error.message}`));
})();
