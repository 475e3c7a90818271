#include "farm/protocol.hpp"

namespace ensgen::farm {

void put_list(Bytes& bytes, const std::vector<Bytes>& items) {
  put<std::uint64_t>(bytes, items.size());
  for (const Bytes& item : items) put_text(bytes, item);
}

std::vector<Bytes> read_list(ByteReader& reader) {
  std::vector<Bytes> items(reader.number<std::uint64_t>());
  for (Bytes& item : items) item = reader.text();
  return items;
}

Bytes pack(const std::vector<Task>& batch) {
  Bytes bytes;
  put<std::uint64_t>(bytes, batch.size());
  for (const Task& task : batch) {
    put_text(bytes, task.request);
    put_text(bytes, task.checkpoint);
  }
  return bytes;
}

std::vector<Task> unpack_batch(std::string_view bytes) {
  ByteReader reader(bytes);
  std::vector<Task> batch(reader.number<std::uint64_t>());
  for (Task& task : batch) task = {Bytes(reader.text()), Bytes(reader.text())};
  return batch;
}

Bytes pack(const Report& report) {
  Bytes bytes;
  put(bytes, report.state);
  put(bytes, report.tasks);
  put(bytes, report.seconds);
  put_list(bytes, report.answers);
  put_text(bytes, report.checkpoint);
  put_text(bytes, report.error);
  return bytes;
}

Report unpack_report(std::string_view bytes) {
  ByteReader reader(bytes);
  return {.state = reader.number<Report::State>(),
          .tasks = reader.number<double>(),
          .seconds = reader.number<double>(),
          .answers = read_list(reader),
          .checkpoint = Bytes(reader.text()),
          .error = std::string(reader.text())};
}

}  // namespace ensgen::farm
