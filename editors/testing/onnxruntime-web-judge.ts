// The judge of onnxruntime-web for tests/trials: its WebAssembly backend, under Node. It speaks as serving.py there
// does, and is given the package's folder. It stands here because this is the one project that Node's tools check.
import { readFileSync, readdirSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";

interface Session {
  inputMetadata: { name: string; isTensor: boolean }[];
  run(feeds: Record<string, object>): Promise<unknown>;
  release(): Promise<void>;
}

interface Runtime {
  env: { logLevel: string; wasm: { numThreads: number } };
  Tensor: new (dtype: string, data: unknown, shape: number[]) => object;
  InferenceSession: { create(model: Uint8Array, options: object): Promise<Session> };
}

interface Feed {
  name: string;
  dtype: string;
  shape: number[];
  data: string | string[];
}

interface Request {
  path: string;
  feeds: Feed[] | null;
}

const runtime = createRequire(join(process.argv[2] ?? "", "index.js"))("onnxruntime-web") as Runtime;
runtime.env.wasm.numThreads = 1;
runtime.env.logLevel = "fatal";

const arrays: Record<string, new (buffer: ArrayBuffer) => object> = {
  float16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  bool: Uint8Array,
};

/** Undefined for a dtype that JavaScript lacks. */
function decode({ dtype, shape, data }: Feed): object | undefined {
  if (typeof data !== "string") return new runtime.Tensor(dtype, data, shape);
  const Elements = arrays[dtype];
  const bytes = Uint8Array.from(Buffer.from(data, "base64"));
  if (dtype.endsWith("int4")) {
    const pair = (i: number) => ((bytes[2 * i] ?? 0) & 15) | ((bytes[2 * i + 1] ?? 0) << 4);
    return new runtime.Tensor(
      dtype,
      Uint8Array.from({ length: Math.ceil(bytes.length / 2) }, (_, i) => pair(i)),
      shape,
    );
  }
  return Elements && new runtime.Tensor(dtype, new Elements(bytes.buffer), shape);
}

/** It reads no file by itself, so it is handed those of the model's neighbours that the model names. */
function externalData(path: string, model: Buffer): object[] {
  if (!model.includes("location")) return [];
  return readdirSync(dirname(path), { recursive: true, encoding: "utf8" })
    .filter((name) => model.includes(name) && statSync(join(dirname(path), name)).isFile())
    .map((name) => ({ path: name, data: readFileSync(join(dirname(path), name)) }));
}

/** `run` takes only tensors, which an optional input may accept. */
async function needsMoreThanTensors(session: Session): Promise<boolean> {
  const other = session.inputMetadata.find((input) => !input.isTensor);
  if (!other) return false;
  const tensor = new runtime.Tensor("float32", new Float32Array(1), [1]);
  const names = [other.name, ...session.inputMetadata.map(({ name }) => name)];
  const error = await session.run(Object.fromEntries(names.map((name) => [name, tensor]))).catch(String);
  return typeof error === "string" && error.includes("received a tensor");
}

async function judge({ path, feeds }: Request): Promise<object> {
  const model = readFileSync(path);
  const options = {
    executionProviders: ["wasm"],
    logSeverityLevel: 4,
    externalData: externalData(path, model),
  };
  let session: Session | undefined;
  try {
    session = await runtime.InferenceSession.create(model, options);
    if (await needsMoreThanTensors(session))
      return { outcome: "fails", message: "an input is a sequence or a map" };
    const tensors: Record<string, object> = {};
    for (const feed of feeds ?? []) {
      const tensor = decode(feed);
      if (tensor) tensors[feed.name] = tensor;
    }
    if (Object.keys(tensors).length !== feeds?.length) return { outcome: "loads", message: "" };
    await session.run(tensors);
    return { outcome: "runs", message: "" };
  } catch (error) {
    // After a trap, the module's memory cannot be trusted.
    if (error instanceof Error && error.name === "RuntimeError") process.exit(1);
    return { outcome: session ? "fails" : "refuses", message: String(error).slice(0, 2000) };
  } finally {
    await session?.release();
  }
}

console.log = console.error;
process.stdout.write("ready\n");
for await (const line of createInterface({ input: process.stdin })) {
  process.stdout.write(`${JSON.stringify(await judge(JSON.parse(line) as Request))}\n`);
}
