// Seeded functions that nobody would write: stores share loops at any depth, write an element many
// times, and read what an earlier iteration left. Many have a fault, so run them first.
#pragma once

#include <cinn_ir/interpreter.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/verify.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>
#include <string>
#include <vector>

namespace cinn_ir::test {

class TangledProgram {
 public:
  explicit TangledProgram(std::mt19937& random) : random_(random) {}

  std::string Text() {
    std::string text = fmt::format(
        "function f (in A: {0}[3, 3], inout X: {0}[3, 3], inout Y: {0}[3, 3]) {{\n", type_);
    for (const std::string name : {"T", "U"}) {
      if (left_ > 0 && OneIn(4)) text += Statement();
      text += fmt::format("buffer {}: {}[3, 3] {}\n", name, type_,
                          has_threads_ ? Any({"", "@shared", "@shared", "@local"}) : "");
    }
    while (left_ > 0) text += Statement();
    return text + "}\n";
  }

 private:
  struct Element {
    std::string tensor;
    std::vector<std::string> indices;
  };

  bool OneIn(std::size_t count) { return random_() % count == 0; }
  std::string Any(const std::vector<std::string>& words) { return words[random_() % words.size()]; }
  std::string Variable() { return loops_.empty() ? "0" : Any(loops_); }

  std::string Index(const std::string& variable) {
    if (!OneIn(5)) return variable;
    const std::string other = Variable();
    return Any({"2 - " + variable, "1", "0", fmt::format("({} + {}) % 3", variable, other),
                fmt::format("max({} - 1, 0)", variable), variable + " / 2"});
  }

  Element At(const std::string& tensor) {
    std::vector<std::string> variables = loops_;
    if (OneIn(2)) std::ranges::reverse(variables);
    if (variables.size() > 1 && OneIn(4)) variables.erase(variables.begin());
    variables.resize(2, "0");
    return {tensor, {Index(variables[0]), Index(variables[1])}};
  }

  static std::string Spelled(const Element& element) {
    return fmt::format("{}[{}]", element.tensor, fmt::join(element.indices, ", "));
  }

  /// An element of something written, often in the same pattern.
  std::string Produced() {
    const Element& written = written_[OneIn(2) ? written_.size() - 1 : random_() % written_.size()];
    Element read = At(written.tensor);
    for (std::size_t i = 0; i < 2; ++i) {
      const std::string& index = written.indices[i];
      if ((index == "0" || std::ranges::contains(loops_, index)) && !OneIn(4))
        read.indices[i] = index;
    }
    return Spelled(read);
  }

  std::string Store() {
    const bool is_output = --left_ <= 0 || OneIn(4);
    Element target = At(is_output          ? Any({"X", "Y"})
                        : written_.empty() ? "T"
                                           : Any({"T", "U", "U"}));
    std::string value = Spelled(At(OneIn(6) ? Any({"X", "Y"}) : "A"));
    if (!loops_.empty() && OneIn(3)) value += fmt::format(" + {}({})", type_, Variable());
    for (int loads = OneIn(4) ? 2 : 1; !written_.empty() && loads > 0; --loads)
      value += Any({" + ", " - "}) + Produced();
    if (OneIn(5)) {
      if (!written_.empty() && OneIn(2)) target = At(written_.back().tensor);
      value = fmt::format("{} + ({})", Spelled(target), value);
    }
    written_.push_back(target);
    std::string store = Spelled(target) + " = " + value + "\n";
    if (!has_blocks_) return store;
    std::string axes = fmt::to_string(fmt::join(loops_, ", "));
    const std::string bind = axes.empty() ? "" : fmt::format("{0} = axis.bind({0})\n", axes);
    std::string block = bind + store;
    for (std::size_t at = 0; (at = block.find('i', at)) != std::string::npos; ++at) {
      const bool is_value = at > bind.find('(') && at < bind.size();
      if (!is_value && std::isdigit(block[at + 1]) != 0) block[at] = 'v';
    }
    return fmt::format("ScheduleBlock(S{}) {{\n{}}}\n", written_.size(), block);
  }

  std::string Loop() {
    const std::string kind =
        has_threads_ && OneIn(3)
            ? Any({"parallel ", "thread_bind[threadIdx.x] ", "thread_bind[threadIdx.x] ",
                   "thread_bind[threadIdx.y] ", "thread_bind[blockIdx.x] "})
            : "";
    const std::string bounds =
        OneIn(6) ? Any({"0, 2", "1, 3", "0, 1", "0, " + Variable() + " + 1"}) : "0, 3";
    loops_.push_back(fmt::format("i{}", count_++));
    std::string text = fmt::format("{}for ({}, {}) {{\n", kind, loops_.back(), bounds);
    for (bool goes_on = true; goes_on; goes_on = left_ > 0 && OneIn(2)) {
      text += Statement();
      if (has_threads_ && OneIn(3)) text += "__syncthreads()\n";
    }
    loops_.pop_back();
    return text + "}\n";
  }

  std::string Statement() {
    if (!loops_.empty() && OneIn(10)) {
      const std::string variable = Variable();
      const std::string test = Any({" == 0", " == 2", " > 0", " < 2", " <= " + Variable()});
      return fmt::format("if ({}{}) {{\n{}}}\n", variable, test, Statement());
    }
    const std::size_t depth = loops_.size();
    return (depth == 0   ? !OneIn(12)
            : depth == 1 ? !OneIn(3)
                         : depth == 2 && OneIn(4))
               ? Loop()
               : Store();
  }

  std::mt19937& random_;
  /// Sums are exact in both.
  const std::string type_ = Any({"float64", "int32"});
  const bool has_threads_ = OneIn(3);
  const bool has_blocks_ = OneIn(2);
  int left_ = 2 + static_cast<int>(random_() % 3);
  int count_ = 0;
  std::vector<std::string> loops_;
  std::vector<Element> written_;
};

/// Draws functions until one runs.
inline LoweredFunc RunnableTangle(std::mt19937& random) {
  for (;;) {
    try {
      const LoweredFunc func = ParseFunc(TangledProgram(random).Text());
      Verify(func);
      Interpret(func, SeededArguments(func, 1));
      return func;
    } catch (const Error&) {
      continue;
    }
  }
}

}  // namespace cinn_ir::test
