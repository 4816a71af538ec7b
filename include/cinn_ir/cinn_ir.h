// All of the library but its GoogleTest assertions.
#pragma once

#include <cinn_ir/attr_value.h>
#include <cinn_ir/builder.h>
#include <cinn_ir/callee.h>
#include <cinn_ir/checks.h>
#include <cinn_ir/deduplicate.h>
#include <cinn_ir/enum_names.h>
#include <cinn_ir/escape.h>
#include <cinn_ir/ir_diff.h>
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/log_reader.h>
#include <cinn_ir/numbers.h>
#include <cinn_ir/object.h>
#include <cinn_ir/parallel.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/printer.h>
#include <cinn_ir/regression.h>
#include <cinn_ir/report.h>
#include <cinn_ir/rewriter.h>
#include <cinn_ir/source.h>
#include <cinn_ir/stack.h>
#include <cinn_ir/substitute.h>
#include <cinn_ir/traverse.h>
#include <cinn_ir/verify.h>
#include <cinn_ir/visitor.h>
