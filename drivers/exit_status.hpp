#pragma once

#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>

#include "core/error.hpp"
#include "farm/stop.hpp"

namespace ensgen::drivers {

/// Runs `body`, and turns an exception into one message and the exit status.
template <class Body>
int exit_status_of(const Body& body) {
  const auto report = [](const std::string& message, int status) {
    std::cout.flush();
    std::cerr << "ensgen: " + message + '\n';
    return status;
  };
  try {
    body();
    if (!std::cout.flush()) throw std::runtime_error("cannot write to the standard output");
    return 0;
  } catch (const InputError& error) {
    return report(error.what(), 2);
  } catch (const Shortfall& error) {
    return report(error.what(), 3);
  } catch (const farm::Stopped& error) {
    return report(error.what(), 75);
  } catch (const std::exception& error) {
    return report(message_of(error), 1);
  }
}

}  // namespace ensgen::drivers
