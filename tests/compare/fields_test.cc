// Changes each field of each node in turn.
#include <cinn_ir/builder.h>
#include <cinn_ir/detail/dispatch.h>
#include <cinn_ir/gtest.h>
#include <cinn_ir/ir_diff.h>
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/visitor.h>

#include <functional>
#include <set>

#include "support/files.h"

namespace cinn_ir {
namespace {

using detail::kHasRole;
using detail::kIsA;

using Check = std::function<void(const std::string& path)>;

/// Other values that a field could hold. Those of the wrong kind are dropped.
std::vector<Node> OtherNodes() {
  const Tensor tensor("Z", kInt8, {7});
  return {Expr(77),
          Var("z"),
          tensor,
          tensor->buffer,
          Body(Make(Free{tensor->buffer})),
          Make(Free{tensor->buffer}),
          Attr(77),
          Make(ScheduleBlock{"Z", {{Var("z")}}, {}}),
          Function("z", {}, {}),
          Make(ModuleNode{"z"})};
}

/// Changes `field` in each way in turn, calls `check`, and puts it back.
template <class T>
void Vary(T& field, const std::string& path, const Check& check) {
  const T original = field;
  const auto with = [&](const auto& value) {
    field = value;
    check(path);
    field = original;
  };
  if constexpr (kHasRole<T, AnnotationTag>) {
    Vary<typename T::Plain>(field, path, check);
  } else if constexpr (Handle<T>) {
    for (const Node& other : OtherNodes()) {
      if (T::Holds(other.kind())) with(Downcast<T>(other));
    }
    if (kHasRole<T, OptionalTag> && field.defined()) with(T());
  } else if constexpr (detail::SequenceField<T>) {
    if (field.empty()) return;
    Vary(field[0], path + "[0]", check);
    with(T(original.begin(), original.size() - 1));
  } else if constexpr (kIsA<T, Map>) {
    with(original.With("added", 1));
    if (!original.empty()) with(original.With(original.begin()->key, 77));
  } else if constexpr (kIsA<T, std::optional>) {
    if (field) Vary(*field, path, check);
    with(field ? T() : T(std::in_place));
  } else if constexpr (HasFields<T>) {
    ForEachField(field, [&](std::string_view name, auto& part) {
      Vary(part, path + (path.empty() ? "" : ".") + std::string(name), check);
    });
  } else if constexpr (std::is_same_v<T, AttrValue>) {
    with(AttrValue(std::int64_t{77}));
  } else if constexpr (std::is_same_v<T, Type>) {
    for (const Type type : {kInt16, kUInt32, kUInt16, kFloat64}) {
      if (type != original) with(type);
    }
  } else if constexpr (std::is_same_v<T, ConstantData>) {
    with(ConstantData{std::string(original.bytes.size(), 'x')});
  } else if constexpr (std::is_enum_v<T>) {
    with(static_cast<T>(static_cast<int>(original) == 1 ? 2 : 1));
  } else if constexpr (std::is_arithmetic_v<T>) {
    with(static_cast<T>(original == 1 ? 0 : original + 1));
  } else {
    with(T("other"));
  }
}

void ExpectNoticed(const Node& before, const Node& after, const std::string& path) {
  SCOPED_TRACE(std::string(KindName(before.kind())) + '.' + path);
  EXPECT_IR_NE(before, after);
  EXPECT_NE(IrHash(before), IrHash(after));
  EXPECT_NE(Print(before), Print(after));
  EXPECT_IR_EQ(after, Print(after));
  EXPECT_FALSE(IrDiff(before, after).empty());
  const std::optional<Mismatch> mismatch = FirstMismatch(before, after);
  ASSERT_TRUE(mismatch);
  // An attribute's value takes no step.
  const std::string found = ToString(mismatch->lhs_path);
  EXPECT_TRUE(before.Is<AttrNode>() || found.starts_with(path)) << found;
}

TEST(Fields, EachOneIsComparedHashedNamedAndPrinted) {
  std::set<Kind> kinds = {Kind::kObject};  // Objects have no text; extension_test.cc covers them.
  std::set<std::string> declared;
  std::set<std::string> changed;
  ForEachNode(Parse(test::ReadFile(test::InProject("tests/compare/every_node.ir"))),
              [&](const Node& node) {
                kinds.insert(node.kind());
                const std::string kind = std::string(KindName(node.kind())) + '.';
                detail::Dispatch(node.header(), [&]<class T>(const T& fields) {
                  if constexpr (!std::is_same_v<T, ObjectNode>) {
                    T copy = fields;
                    ForEachField(fields, [&](std::string_view name, const auto& /*field*/) {
                      declared.insert(kind + std::string(name));
                    });
                    Vary(copy, "", [&](const std::string& path) {
                      Node after;
                      try {
                        if constexpr (std::is_same_v<T, BinaryOp>) {
                          after = MakeBinary(node.kind(), copy.a, copy.b);
                        } else {
                          after = Make(copy);
                        }
                      } catch (const BuildError&) {
                        return;  // Such as a vector factor on a serial loop.
                      }
                      changed.insert(kind + path.substr(0, path.find_first_of(".[")));
                      ExpectNoticed(node, after, path);
                    });
                  }
                });
              });
  EXPECT_EQ(kinds.size(), std::size(kKindNames));
  for (const std::string& field : declared) EXPECT_TRUE(changed.contains(field)) << field;
}

TEST(Fields, EachOperatorIsItsOwn) {
  std::set<std::uint64_t> hashes;
  std::set<std::string> texts;
  for (int kind = 0; IsBinary(static_cast<Kind>(kind)); ++kind) {
    const Expr expr = MakeBinary(static_cast<Kind>(kind), 1, 2);
    EXPECT_EQ(FirstMismatch(expr, Expr(1) + 2).has_value(), !expr.Is<Add>());
    EXPECT_TRUE(hashes.insert(IrHash(expr)).second);
    EXPECT_TRUE(texts.insert(Print(expr)).second);
  }
}

}  // namespace
}  // namespace cinn_ir
