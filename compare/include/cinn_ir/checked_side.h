#pragma once

#include <cinn_ir/checks.h>
#include <cinn_ir/report.h>

#include <optional>
#include <string>
#include <utility>

namespace cinn_ir {

/// One side of a check. IR is printed only if the check fails.
class CheckedSide {
 public:
  CheckedSide(const IrOrText& given, std::string name) : name_(std::move(name)), node_(given.node) {
    if (given.text) node_ = source_.emplace(SourceText(name_, *given.text)).root();
    if (!node_.defined()) throw Error(name_ + " is an empty handle");
  }

  const Node& node() const { return node_; }
  Program program() const { return source_ ? Program(*source_) : Program(node_, name_); }

 private:
  std::string name_;
  Node node_;
  std::optional<Source> source_;
};

}  // namespace cinn_ir
