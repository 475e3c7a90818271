#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <thread>

namespace ensgen::testing {

/// A UM-Bridge server on loopback, for a model "m" with input vectors of sizes 2 and 1, and two
/// outputs.
class UmbridgeServer {
 public:
  /// It maps the body of a request to /Evaluate to that of its reply. It takes one request at a
  /// time, and `delay` for each question about the model.
  explicit UmbridgeServer(std::function<std::string(const std::string&)> evaluate,
                          std::chrono::milliseconds delay = {});
  UmbridgeServer(const UmbridgeServer&) = delete;
  UmbridgeServer& operator=(const UmbridgeServer&) = delete;
  ~UmbridgeServer();

  const std::string& url() const { return url_; }

 private:
  void answer(int connection) const;

  std::function<std::string(const std::string&)> evaluate_;
  std::chrono::milliseconds delay_;
  int socket_;
  std::string url_;
  std::jthread thread_;
};

}  // namespace ensgen::testing
