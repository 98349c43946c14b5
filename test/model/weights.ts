import { serializeGgufMetadata, GGUFValueType as Type } from "@huggingface/gguf";

export const modelName = "HuggingFaceTB/SmolLM2-135M-Instruct";

const alignment = 32;
const tensorTypes = { f32: 0, bf16: 30 };
const tokenTypes = { normal: 1, control: 3 };

const tensorNames = {
  "model.embed_tokens": "token_embd",
  "model.norm": "output_norm",
  "model.layers": "blk",
  input_layernorm: "attn_norm",
  post_attention_layernorm: "ffn_norm",
  "self_attn.q_proj": "attn_q",
  "self_attn.k_proj": "attn_k",
  "self_attn.v_proj": "attn_v",
  "self_attn.o_proj": "attn_output",
  "mlp.gate_proj": "ffn_gate",
  "mlp.up_proj": "ffn_up",
  "mlp.down_proj": "ffn_down",
};

async function download(path) {
  const response = await fetch(`https://huggingface.co/${modelName}/resolve/main/${path}`);
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}.`);
  return Buffer.from(await response.arrayBuffer());
}

function metadataOf(config, { model, added_tokens }, { chat_template }) {
  const text = (value) => ({ type: Type.STRING, value });
  const whole = (value) => ({ type: Type.UINT32, value });
  const real = (value) => ({ type: Type.FLOAT32, value });
  const list = (subType, value) => ({ type: Type.ARRAY, subType, value });
  const tokens = Object.keys(model.vocab).sort((a, b) => model.vocab[a] - model.vocab[b]);
  const control = new Set(added_tokens.map(({ id }) => id));
  const kinds = tokens.map((_, id) => (control.has(id) ? tokenTypes.control : tokenTypes.normal));
  return {
    "general.architecture": text("llama"),
    "llama.block_count": whole(config.num_hidden_layers),
    "llama.context_length": whole(config.max_position_embeddings),
    "llama.embedding_length": whole(config.hidden_size),
    "llama.feed_forward_length": whole(config.intermediate_size),
    "llama.attention.head_count": whole(config.num_attention_heads),
    "llama.attention.head_count_kv": whole(config.num_key_value_heads),
    "llama.attention.layer_norm_rms_epsilon": real(config.rms_norm_eps),
    "llama.rope.freq_base": real(config.rope_theta),
    "tokenizer.ggml.model": text("gpt2"),
    "tokenizer.ggml.pre": text("smollm"),
    "tokenizer.ggml.tokens": list(Type.STRING, tokens),
    "tokenizer.ggml.token_type": list(Type.INT32, kinds),
    "tokenizer.ggml.merges": list(Type.STRING, model.merges),
    "tokenizer.ggml.bos_token_id": whole(config.bos_token_id),
    "tokenizer.ggml.eos_token_id": whole(config.eos_token_id),
    "tokenizer.chat_template": text(chat_template),
  };
}

/** Transformers keeps the two halves of a head's rotary pairs apart. llama.cpp interleaves them. */
function interleaved(bytes, rows, headRows) {
  const rowBytes = bytes.length / rows;
  const from = (row) => {
    const within = row % headRows;
    return row - within + (within % 2) * (headRows / 2) + Math.floor(within / 2);
  };
  const rowAt = (row) => bytes.subarray(row * rowBytes, (row + 1) * rowBytes);
  return Buffer.concat(Array.from({ length: rows }, (_, row) => rowAt(from(row))));
}

function widened(bytes) {
  const halves = new Uint16Array(Uint8Array.from(bytes).buffer);
  return Buffer.from(Uint32Array.from(halves, (half) => half << 16).buffer);
}

function tensorsOf(file, config) {
  const start = 8 + Number(file.readBigUInt64LE());
  const { __metadata__, ...listed } = JSON.parse(file.toString("utf8", 8, start));
  const headRows = config.hidden_size / config.num_attention_heads;

  return Object.entries(listed).map(([given, { shape, data_offsets }]) => {
    const name = Object.entries(tensorNames).reduce((text, pair) => text.replace(...pair), given);
    const bytes = file.subarray(start + data_offsets[0], start + data_offsets[1]);
    if (shape.length === 1) return { name, shape, type: tensorTypes.f32, bytes: widened(bytes) };

    const rotary = /attn_[qk]\./.test(name);
    const ordered = rotary ? interleaved(bytes, shape[0], headRows) : bytes;
    return { name, shape, type: tensorTypes.bf16, bytes: ordered };
  });
}

const u32 = (value) => Buffer.from(Uint32Array.of(value).buffer);
const u64 = (value) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer);

/** The model from its hub, as the pieces of a GGUF file. Its repository has only safetensors. */
export async function downloadAsGguf() {
  const settings = await Promise.all(
    ["config.json", "tokenizer.json", "tokenizer_config.json"].map(async (path) =>
      JSON.parse(await download(path)),
    ),
  );
  const metadata = metadataOf(...settings);
  const tensors = tensorsOf(await download("model.safetensors"), settings[0]);
  const counts = {
    version: { type: Type.UINT32, value: 3 },
    tensor_count: { type: Type.UINT64, value: BigInt(tensors.length) },
    kv_count: { type: Type.UINT64, value: BigInt(Object.keys(metadata).length) },
  };

  let offset = 0;
  const entries = tensors.flatMap(({ name, shape, type, bytes }) => {
    const sizes = [u32(shape.length), ...shape.toReversed().map(u64)];
    const entry = [u64(name.length), Buffer.from(name), ...sizes, u32(type), u64(offset)];
    offset += bytes.length;
    return entry;
  });
  const opening = serializeGgufMetadata({ ...counts, ...metadata }, { alignment: 1 });
  const header = Buffer.concat([opening, ...entries]);
  const padding = Buffer.alloc((alignment - (header.length % alignment)) % alignment);
  return [header, padding, ...tensors.map(({ bytes }) => bytes)];
}
