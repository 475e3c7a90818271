#include "farm/mailbox.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <utility>

#include "core/error.hpp"
#include "farm/world.hpp"

namespace ensgen::farm {
namespace {

/// MPI counts in 32 bits, so messages go in units of this many bytes. The last byte says how many
/// are padding.
constexpr std::size_t unit_bytes = 128;

}  // namespace

Mailbox::Mailbox(MPI_Comm communicator) : communicator_(communicator) {
  check(MPI_Type_contiguous(unit_bytes, MPI_BYTE, unit_.out()));
  check(MPI_Type_commit(unit_.out()));
}

void Mailbox::send(int rank, Tag tag, Bytes bytes) {
  const std::size_t padding = unit_bytes - bytes.size() % unit_bytes;
  bytes.append(padding, static_cast<char>(padding));
  Outgoing& message = outgoing_.emplace_back(Outgoing{std::move(bytes)});
  check(MPI_Isend(message.bytes.data(), narrow<int>(message.bytes.size() / unit_bytes), unit_.get(),
                  rank, static_cast<int>(tag), communicator_, &message.request));
  release_sent();
}

void Mailbox::release_sent() {
  if (outgoing_.empty()) return;
  quiet_ = {};  // A large message moves only while its sender polls.
  outgoing_.remove_if([](Outgoing& message) {
    int done = 0;
    check(MPI_Test(&message.request, &done, MPI_STATUS_IGNORE));
    return done != 0;
  });
}

void Mailbox::flush() {
  while (!outgoing_.empty()) nap();
}

std::optional<Message> Mailbox::try_receive() {
  int found = 0;
  MPI_Message handle = MPI_MESSAGE_NULL;
  MPI_Status status{};
  // The probe that makes Open MPI notice a message does not yet return it.
  for (int attempt = 0; attempt < 2 && found == 0; ++attempt) {
    check(MPI_Improbe(MPI_ANY_SOURCE, MPI_ANY_TAG, communicator_, &found, &handle, &status));
  }
  if (found == 0) return std::nullopt;

  int units = 0;
  check(MPI_Get_count(&status, unit_.get(), &units));
  Bytes bytes(units * unit_bytes, '\0');
  check(MPI_Mrecv(bytes.data(), units, unit_.get(), &handle, MPI_STATUS_IGNORE));
  bytes.resize(bytes.size() - static_cast<unsigned char>(bytes.back()));
  quiet_ = {};
  return Message{status.MPI_SOURCE, static_cast<Tag>(status.MPI_TAG), std::move(bytes)};
}

void Mailbox::nap() {
  std::this_thread::sleep_for(
      std::chrono::duration<double>(std::clamp(quiet_.seconds() / 50, 50e-6, 5e-3)));
  release_sent();
}

}  // namespace ensgen::farm
