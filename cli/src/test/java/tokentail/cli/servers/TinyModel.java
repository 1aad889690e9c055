package tokentail.cli.servers;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A one-layer Llama with random weights, in GGUF. It talks nonsense, but real servers run it. */
final class TinyModel {
  private static final int WIDTH = 64;
  private static final int LETTERS = 26;
  private static final int BEFORE_LETTERS = 3 + 256;
  private static final int TOKENS = BEFORE_LETTERS + LETTERS;

  /** GGUF's numbers for the types of values. */
  private static final int UINT = 4;

  private static final int INT = 5;
  private static final int FLOAT = 6;
  private static final int TEXT = 8;
  private static final int LIST = 9;

  private record Tensor(String name, int columns, int rows) {}

  private final ByteBuffer file = ByteBuffer.allocate(1 << 20).order(ByteOrder.LITTLE_ENDIAN);
  private long keys;

  private TinyModel() {}

  static Path write(Path path) throws IOException {
    List<Tensor> tensors =
        new ArrayList<>(
            List.of(new Tensor("token_embd", WIDTH, TOKENS), new Tensor("output", WIDTH, TOKENS)));
    Stream.of("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm")
        .forEach(name -> tensors.add(new Tensor(name, WIDTH, 1)));
    Stream.of("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down")
        .forEach(name -> tensors.add(new Tensor("blk.0." + name, WIDTH, WIDTH)));

    TinyModel model = new TinyModel();
    ByteBuffer file =
        model.file.put("GGUF".getBytes(UTF_8)).putInt(3).putLong(tensors.size()).putLong(0);
    model.describe();
    file.putLong(16, model.keys);
    model.store(tensors);
    byte[] bytes = new byte[file.position()];
    file.get(0, bytes);
    return Files.write(path, bytes);
  }

  private void describe() {
    key("general.architecture", TEXT).text("llama");
    Map.of(
            "context_length",
            8192,
            "embedding_length",
            WIDTH,
            "feed_forward_length",
            WIDTH,
            "block_count",
            1,
            "attention.head_count",
            2)
        .forEach((name, value) -> key("llama." + name, UINT).file.putInt(value));
    key("llama.attention.layer_norm_rms_epsilon", FLOAT).file.putFloat(1e-6f);
    key("tokenizer.ggml.model", TEXT).text("llama");
    list(
        "tokenizer.ggml.tokens",
        TEXT,
        id ->
            text(
                id < 3
                    ? List.of("<unk>", "<s>", "</s>").get(id)
                    : id < BEFORE_LETTERS
                        ? "<0x%02X>".formatted(id - 3)
                        : Character.toString('a' + id - BEFORE_LETTERS)));
    list("tokenizer.ggml.scores", FLOAT, id -> file.putFloat(0));
    // The kinds of token: unknown, control, byte and ordinary.
    list(
        "tokenizer.ggml.token_type",
        INT,
        id -> file.putInt(id == 0 ? 2 : id < 3 ? 3 : id < BEFORE_LETTERS ? 6 : 1));
  }

  private void store(List<Tensor> tensors) {
    long offset = 0;
    for (Tensor tensor : tensors) {
      text(tensor.name() + ".weight");
      file.putInt(2).putLong(tensor.columns()).putLong(tensor.rows()).putInt(0).putLong(offset);
      offset += (long) Float.BYTES * tensor.columns() * tensor.rows();
    }
    file.position((file.position() + 31) / 32 * 32);
    Random random = new Random(7);
    for (Tensor tensor : tensors) {
      for (int i = 0; i < tensor.columns() * tensor.rows(); i++) {
        // Only letters get a score, so that an answer is valid text and never ends by itself.
        boolean mute = tensor.name().equals("output") && i < BEFORE_LETTERS * WIDTH;
        file.putFloat(tensor.rows() == 1 ? 1 : mute ? 0 : (float) random.nextGaussian());
      }
    }
  }

  private void list(String name, int type, IntConsumer item) {
    key(name, LIST).file.putInt(type).putLong(TOKENS);
    IntStream.range(0, TOKENS).forEach(item);
  }

  private TinyModel key(String name, int type) {
    keys++;
    text(name);
    file.putInt(type);
    return this;
  }

  private void text(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    file.putLong(bytes.length).put(bytes);
  }
}
