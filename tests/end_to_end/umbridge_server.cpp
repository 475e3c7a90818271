#include "end_to_end/umbridge_server.hpp"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <stdexcept>

namespace ensgen::testing {

UmbridgeServer::UmbridgeServer(std::function<std::string(const std::string&)> evaluate,
                               std::chrono::milliseconds delay)
    : evaluate_(std::move(evaluate)),
      delay_(delay),
      socket_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  if (socket_ < 0 || bind(socket_, generic, size) != 0 || listen(socket_, 64) != 0 ||
      getsockname(socket_, generic, &size) != 0) {
    throw std::runtime_error("cannot listen on loopback");
  }
  url_ = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  thread_ = std::jthread([this] {
    for (int connection = 0; (connection = accept4(socket_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;
         close(connection)) {
      answer(connection);
    }
  });
}

UmbridgeServer::~UmbridgeServer() {
  shutdown(socket_, SHUT_RDWR);
  thread_.join();
  close(socket_);
}

void UmbridgeServer::answer(int connection) const {
  std::string request;
  for (char letter = 0; !request.ends_with("\r\n\r\n") && read(connection, &letter, 1) == 1;)
    request += letter;
  const std::size_t length = request.find("Content-Length:");
  std::string body(length == std::string::npos ? 0 : std::stoul(request.substr(length + 15)), ' ');
  if (!body.empty()) recv(connection, body.data(), body.size(), MSG_WAITALL);

  if (request.starts_with("POST") && !request.starts_with("POST /Evaluate"))
    std::this_thread::sleep_for(delay_);
  const std::string reply =
      "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n" +
      (request.starts_with("POST /Evaluate")
           ? evaluate_(body)
           : R"({"protocolVersion": 1.0, "models": ["m"], "support": {"Evaluate": true},
                 "inputSizes": [2, 1], "outputSizes": [1, 1]})");
  send(connection, reply.data(), reply.size(), MSG_NOSIGNAL);
}

}  // namespace ensgen::testing
