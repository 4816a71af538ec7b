// Primitives that change a block's attributes.
#include "edit.h"
#include "primitives.h"
#include "trace.h"

namespace cinn_ir::scheduling {
namespace {

/// A bare store gets a block of its own name.
void SetAttrs(Step& step, const Site& site, FunctionRef<AttrMap(const AttrMap&)> change) {
  const auto* realize = site.stmt().As<ScheduleBlockRealize>();
  ScheduleBlock block =
      realize != nullptr ? *realize->block : ScheduleBlock{BlockName(site.stmt()), {}, site.stmt()};
  block.attrs = change(block.attrs);
  step.program.Replace(
      site, Make(ScheduleBlockRealize{realize != nullptr ? realize->values : List<Expr>(),
                                      Make(std::move(block))}));
}

}  // namespace

void Annotate(Step& step, const Site& block, const std::string& key, const Attr& value) {
  SetAttrs(step, block, [&](const AttrMap& attrs) { return attrs.With(key, value); });
}

void Unannotate(Step& step, const Site& block, const std::string& key) {
  SetAttrs(step, block, [&](const AttrMap& attrs) {
    if (attrs.Find(key) == nullptr) step.Refuse("it has no annotation " + Line(key));
    return attrs.Without(key);
  });
}

}  // namespace cinn_ir::scheduling
