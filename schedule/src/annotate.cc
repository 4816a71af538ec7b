// Primitives that change a block's attributes.
#include <algorithm>

#include "edit.h"
#include "primitives.h"
#include "trace.h"

namespace cinn_ir::scheduling {
namespace {

Stmt WithAttrs(const ScheduleBlockRealize& realize, const AttrMap& attrs) {
  ScheduleBlock block = *realize.block;
  block.attrs = attrs;
  return Make(ScheduleBlockRealize{realize.values, Make(std::move(block))});
}

void SetAttrs(Step& step, const Site& site, FunctionRef<AttrMap(const AttrMap&)> change) {
  const auto* realize = site.stmt().As<ScheduleBlockRealize>();
  if (realize == nullptr) {  // A bare store gets a block of its own name.
    ScheduleBlock block{
        .name = BlockName(site.stmt()), .axes = {}, .body = site.stmt(), .attrs = change({})};
    return step.program.Replace(site, Make(ScheduleBlockRealize{{}, Make(std::move(block))}));
  }
  const AttrMap& old = realize->block->attrs;
  const AttrMap attrs = change(old);
  const auto has_names = [](const AttrMap::Entry& entry) {
    return entry.value.header()->Has(detail::Header::kHasNames);
  };
  if (std::any_of(old.begin(), old.end(), has_names))
    return step.program.Replace(site, WithAttrs(*realize, attrs));
  step.program.Retouch(site, WithAttrs(*realize, attrs), [&](const Stmt& twin) {
    return WithAttrs(*twin.As<ScheduleBlockRealize>(), attrs);
  });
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
