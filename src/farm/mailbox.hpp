#pragma once

#include <mpi.h>

#include <list>
#include <optional>

#include "core/bytes.hpp"
#include "core/handle.hpp"
#include "core/tick.hpp"
#include "farm/protocol.hpp"

namespace ensgen::farm {

struct Message {
  int source;
  Tag tag;
  Bytes bytes;
};

/// Messages of any size between ranks, for one thread. MPI's blocking calls spin a whole core, so
/// this polls, and sleeps in between.
class Mailbox {
 public:
  explicit Mailbox(MPI_Comm communicator);

  /// Returns at once.
  void send(int rank, Tag tag, Bytes bytes = {});

  /// Waits until everything sent has left.
  void flush();

  std::optional<Message> try_receive();

  /// Sleeps for a fiftieth of the time since the last message, within 50 µs and 5 ms. A reply is
  /// thus late by a small part of the work that led to it, and a long wait costs next to nothing.
  void nap();

 private:
  struct Outgoing {
    Bytes bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  void release_sent();

  MPI_Comm communicator_;
  Handle<MPI_Datatype, MPI_Type_free> unit_;
  std::list<Outgoing> outgoing_;
  Stopwatch quiet_;
};

}  // namespace ensgen::farm
