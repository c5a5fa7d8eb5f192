// Returns the store of recently chosen directories. Their handles are in IndexedDB, which alone can hold them.
function createDirectoryStore() {
  const maxEntryCount = 5;
  const storeName = "recent";

  async function runTransaction(mode, makeRequest) {
    const openRequest = indexedDB.open("awv-directories", 1);
    openRequest.onupgradeneeded = () => openRequest.result.createObjectStore(storeName);
    const database = await awaitRequest(openRequest);
    const store = database.transaction(storeName, mode).objectStore(storeName);
    return awaitRequest(makeRequest(store)).finally(() => database.close());
  }

  function awaitRequest(request) {
    return new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
  }

  // Entries are {id, handle, openedTime}, the most recent first. If storage is blocked, they last for this page only.
  let entries = [];
  const reloadEntries = () => runTransaction("readonly", (store) => store.get("entries"))
    .then((stored) => { entries = stored ?? entries; }, () => {});
  const saveEntries = () => runTransaction("readwrite", (store) => store.put(entries, "entries")).catch(() => {});

  return {
    async list() {
      await reloadEntries();
      return entries;
    },
    async find(id) {
      if (!entries.some((entry) => entry.id === id)) await reloadEntries();
      return entries.find((entry) => entry.id === id);
    },
    // Makes handle the most recent entry, and resolves to its id.
    async add(handle) {
      await reloadEntries();
      const isSame = await Promise.all(entries.map((entry) => handle.isSameEntry(entry.handle).catch(() => false)));
      const id = entries[isSame.indexOf(true)]?.id ?? Date.now().toString(36);
      const otherEntries = entries.filter((entry) => entry.id !== id);
      entries = [{ id, handle, openedTime: Date.now() }, ...otherEntries].slice(0, maxEntryCount);
      await saveEntries();
      return id;
    },
    async remove(id) {
      await reloadEntries();
      entries = entries.filter((entry) => entry.id !== id);
      await saveEntries();
    },
  };
}

// Returns the object that wasm/directory.go wraps. It polls the tree below root, except for the names that
// isIgnored selects. Each kind of poll pauses in proportion to its duration, so a large tree is not more expensive.
function createDirectoryWatcher(root, isIgnored) {
  const activeMillis = 10 * 60 * 1000;
  const tickMillis = 500;
  // Maps a path to {path, isInDirectory, reopen, size, lastModified}.
  const knownFiles = new Map();
  let changes = { files: [], removedPaths: [] };
  let isClosed = false;

  async function statFile(path, reopen) {
    // A file that cannot be opened is listed without a size, so that the error is reported when it is read.
    const { size, lastModified } = await reopen().catch(() => ({}));
    const known = knownFiles.get(path);
    if (known && (size === undefined || known.size === size && known.lastModified === lastModified)) return;
    const entry = { path, isInDirectory: true, reopen, size, lastModified };
    knownFiles.set(path, entry);
    changes.files.push(entry);
  }

  async function listTree(directory, directoryPath, foundPaths) {
    const pending = [];
    for await (const child of directory.values()) {
      const path = `${directoryPath}/${child.name}`;
      if (child.kind === "file") {
        foundPaths.add(path);
        if (!knownFiles.has(path)) pending.push(statFile(path, () => child.getFile()));
      } else if (!isIgnored(child.name)) {
        // A subdirectory may be deleted while it is listed.
        pending.push(listTree(child, path, foundPaths).catch(() => {}));
      }
    }
    await Promise.all(pending);
  }

  async function pollNames() {
    const foundPaths = new Set();
    await listTree(root, root.name, foundPaths);
    for (const path of knownFiles.keys()) {
      if (foundPaths.has(path)) continue;
      knownFiles.delete(path);
      changes.removedPaths.push(path);
    }
  }

  function pollFiles(minLastModified) {
    const selected = [...knownFiles.values()].filter((entry) => !(entry.lastModified < minLastModified));
    return Promise.all(selected.map((entry) => statFile(entry.path, entry.reopen)));
  }

  const polls = [
    { run: pollNames, minPauseMillis: 1000, pauseFactor: 10, dueTime: 0 },
    { run: () => pollFiles(Date.now() - activeMillis), minPauseMillis: 0, pauseFactor: 10, dueTime: 0 },
    { run: () => pollFiles(-Infinity), minPauseMillis: 2000, pauseFactor: 30, dueTime: 0 },
  ];

  async function runPoll(poll) {
    const startTime = performance.now();
    await poll.run();
    const endTime = performance.now();
    poll.dueTime = endTime + Math.max(poll.minPauseMillis, poll.pauseFactor * (endTime - startTime));
  }

  async function awaitChanges() {
    while (!isClosed && changes.files.length + changes.removedPaths.length === 0) {
      await new Promise((resolve) => setTimeout(resolve, tickMillis));
      for (const poll of polls) {
        if (!isClosed && performance.now() >= poll.dueTime) await runPoll(poll);
      }
    }
  }

  let hasListed = false;
  return {
    // Resolves to {files, removedPaths}: at first to all files, and then to the next changes.
    async nextChanges() {
      await (hasListed ? awaitChanges() : pollNames());
      hasListed = true;
      const result = changes;
      changes = { files: [], removedPaths: [] };
      return result;
    },
    close() { isClosed = true; },
  };
}

// Fills the start page's list of recent directories. openDirectory receives the id of the one that is clicked.
async function renderRecentDirectories(store, openDirectory) {
  const section = document.getElementById("recent-directories");
  const template = section.querySelector("template");
  const rows = (await store.list()).map(({ id, handle, openedTime }) => {
    const row = template.content.cloneNode(true);
    const [openButton, removeButton] = row.querySelectorAll("button");
    row.querySelector("b").textContent = handle.name;
    row.querySelector("time").textContent =
      new Date(openedTime).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
    removeButton.ariaLabel = `Forget ${handle.name}`;
    openButton.addEventListener("click", async () => {
      if (await handle.requestPermission() === "granted") openDirectory(await store.add(handle));
    });
    removeButton.addEventListener("click", async () => {
      await store.remove(id);
      renderRecentDirectories(store, openDirectory);
    });
    return row;
  });
  section.querySelector("ul").replaceChildren(...rows);
  section.hidden = rows.length === 0;
}
