// Runs main, which may call helpers, in a worker. It needs no script file, so it also works in a shared HTML file.
function createWorker(main, ...helpers) {
  const script = `${helpers.join("\n")}\n(${main})()`;
  return new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
}

// Reads at most maxLength bytes of blob into buffer. buffer may be detached afterwards; use the returned view.
async function readInto(buffer, blob, maxLength) {
  const capacity = buffer.byteLength;
  try {
    return await streamInto(buffer, blob, maxLength);
  } catch {
    // Not every browser has byte streams, and a failed stream does not report the cause.
    // A deleted file may have size 0. It is not sliced, because reading that slice would succeed.
    const range = blob.size > maxLength ? blob.slice(0, maxLength) : blob;
    const content = new Uint8Array(await range.arrayBuffer());
    const isDetached = buffer.byteLength === 0;
    const bytes = new Uint8Array(isDetached ? new ArrayBuffer(capacity) : buffer, 0, content.length);
    bytes.set(content);
    return bytes;
  }
}

async function streamInto(buffer, blob, maxLength) {
  const reader = blob.stream().getReader({ mode: "byob" });
  // Chromium may garbage-collect a reader that only its pending read references. That read then never completes.
  streamInto.activeReaders ??= new Set();
  streamInto.activeReaders.add(reader);
  try {
    for (let length = 0; ; ) {
      const { value, done } = await reader.read(new Uint8Array(buffer, length, maxLength - length));
      buffer = value.buffer;
      length += value.length;
      if (length === maxLength) reader.cancel().catch(() => {});
      if (length === maxLength || done) return new Uint8Array(buffer, 0, length);
    }
  } finally {
    streamInto.activeReaders.delete(reader);
  }
}

// Reads a range of job.file into job.buffer or, without a file, converts the buffer's first job.end bytes to a Blob.
// Returns the reply, which has a result or a failure, and the buffers to transfer back.
async function runFileJob({ buffer, file, start, end }) {
  // This takes half the time of `new Blob`, which copies first, and it fails when storage is full.
  const createBlob = (bytes) => new Response(new ReadableStream({
    start(controller) {
      controller.enqueue(bytes);
      controller.close();
    },
  })).blob();
  try {
    if (file) {
      const result = await readInto(buffer, file.slice(start, end), end - start);
      return { reply: { result }, transfer: [result.buffer] };
    }
    const result = await createBlob(new Uint8Array(buffer, 0, end));
    return { reply: { result, freeBuffer: buffer }, transfer: [buffer] };
  } catch ({ name, message }) {
    const failure = { name, message };
    if (file) return { reply: { failure }, transfer: [] };
    return { reply: { failure, unspilled: new Uint8Array(buffer) }, transfer: [buffer] };
  }
}

// Resolves to a function that runs a job of runFileJob and resolves to its reply.
// Jobs run in a worker if that can read Blobs. In WebKit the worker of a file:// page cannot, so they run in the page.
async function startFileJobRunner() {
  const worker = createWorker(() => {
    onmessage = async ({ data: { id, job } }) => {
      const { reply, transfer } = await runFileJob(job);
      postMessage({ id, reply }, transfer);
    };
  }, runFileJob, readInto, streamInto);

  const pendingJobs = new Map();
  let lastID = 0;
  worker.onmessage = ({ data: { id, reply } }) => {
    pendingJobs.get(id)(reply);
    pendingJobs.delete(id);
  };
  const runInWorker = (job) => new Promise((resolve) => {
    lastID++;
    pendingJobs.set(lastID, resolve);
    worker.postMessage({ id: lastID, job }, [job.buffer]);
  });

  const probe = await runInWorker({ buffer: new ArrayBuffer(1), file: new Blob(["x"]), start: 0, end: 1 });
  if (probe.result?.length === 1) return runInWorker;
  worker.terminate();
  return async (job) => (await runFileJob(job)).reply;
}

// Returns the object that wasm/fileaccess.go wraps. It pools buffers, because allocating one
// takes as long as filling it, and they are freed so late that peak memory would grow by 100 MB.
function createFileAccess() {
  const jobRunner = startFileJobRunner();

  const poolsByCapacity = {};
  const maxPoolBytes = 16 << 20;
  const acquireBuffer = (capacity) => poolsByCapacity[capacity]?.pop() ?? new ArrayBuffer(capacity);
  function releaseBuffer(buffer) {
    poolsByCapacity[buffer.byteLength] ??= [];
    const pool = poolsByCapacity[buffer.byteLength];
    if (pool.length * buffer.byteLength < maxPoolBytes) pool.push(buffer);
  }

  // Resolves to {result} or {failure}. It never rejects, because the caller may have stopped waiting.
  async function submitJob(job) {
    const runJob = await jobRunner;
    const reply = await runJob(job);
    if (reply.freeBuffer) releaseBuffer(reply.freeBuffer);
    return reply;
  }

  return {
    acquireBuffer: (capacity) => new Uint8Array(acquireBuffer(capacity)),
    releaseBuffer: (bytes) => releaseBuffer(bytes.buffer),
    read: (capacity, file, start, end) => submitJob({ buffer: acquireBuffer(capacity), file, start, end }),
    // Reads in the page, because posting a file to the worker blocks on the file system, as reading its size does.
    readHead: (capacity, file, end) =>
      readInto(acquireBuffer(capacity), file, end).then((result) => ({ result }), (failure) => ({ failure })),
    spill: (bytes, end) => submitJob({ buffer: bytes.buffer, end }),
  };
}
