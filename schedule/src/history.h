// The steps that led to a program. Copies share what they have in common.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

namespace cinn_ir::scheduling {

/// One step, and through it those before. The first stands for no step.
class History {
 public:
  /// `loops` is how many loop variables had been made by the end of the step.
  History(std::string line, std::shared_ptr<const History> previous, std::uint64_t loops);
  History(const History&) = delete;
  History& operator=(const History&) = delete;
  ~History();

  bool empty() const { return length_ == 0; }
  /// One step a line.
  std::string Text() const;
  /// Whether the loop variable with this serial number was made before the two went apart.
  bool Shares(std::uint64_t serial, const History& other) const;

 private:
  std::string line_;
  std::shared_ptr<const History> previous_;
  std::uint64_t length_;
  std::uint64_t loops_;
};

}  // namespace cinn_ir::scheduling
