// GoogleTest assertions that prove. They link isl, so they stand apart from <cinn_ir/gtest.h>.
//
//   EXPECT_IR_EQUIVALENT(func, schedule.func(), {.bit_exact = true});
#pragma once

#include <cinn_ir/equivalence_report.h>
#include <cinn_ir/gtest.h>

#define EXPECT_IR_EQUIVALENT(...) \
  CINN_IR_CHECK_(::cinn_ir::CheckEquivalent(__VA_ARGS__), ADD_FAILURE())
#define ASSERT_IR_EQUIVALENT(...) \
  CINN_IR_CHECK_(::cinn_ir::CheckEquivalent(__VA_ARGS__), GTEST_FAIL())
