// The spellings that CINN, Paddle and people use, and what the parser says about bad input.
#include <cinn_ir/builder.h>
#include <cinn_ir/gtest.h>
#include <cinn_ir/ir_equal.h>
#include <cinn_ir/log_reader.h>
#include <cinn_ir/parser.h>
#include <cinn_ir/source.h>
#include <gmock/gmock.h>

#include "support/small_stack.h"

namespace cinn_ir::test {
namespace {

using std::string_literals::operator""s;
using testing::HasSubstr;

std::string Formatted(std::string_view text) { return Print(Parse(text)); }

std::string ErrorOf(std::string_view text) {
  try {
    return "parsed as " + Print(Parse(text, "t.ir"));
  } catch (const ParseError& error) {
    return error.what();
  }
}

std::string Repeat(std::string_view text, int count) {
  std::string out;
  for (int i = 0; i < count; ++i) out += text;
  return out;
}

TEST(Grammar, DumpSpellings) {
  const std::pair<const char*, const char*> spellings[] = {
      {"((a + (b * c)) - (d - e))", "a + b * c - (d - e)"},
      {"((a < b) && !(c || d))", "a < b and !(c or d)"},
      {"a*(b+1) -1", "a * (b + 1) - 1"},
      {"a<b", "a < b"},
      {"-(1) + -(x)", "-(1) + -x"},
      {"cinn_min(a, cinn_max(b, 1ll))", "min(a, max(b, 1ll))"},
      {"(int32_t)-2147483648", "-2147483648"},
      {"f(0x10, 1ULL, 1.e3f, .5, 2f, 1.50000000f)", "f(16, 1ull, 1000.0f, 0.5, 2.0f, 1.5f)"},
      {"f(__int_as_float(0x7f800000), __int_as_float(0xff800000), __int_as_float(x))",
       "f(inf, -inf, `__int_as_float`(x))"},
      {"cinn::common::raw_uint16_to_float16(0x7c00)", "(float16)inf"},
      {"cinn::common::raw_uint16_to_bfloat16(0x7FC0)", "(bfloat16)nan"},
      {"f(float32(x), int64_t(x), (float)x, (float16)65504.f)",
       "f(float32(x), int64(x), float32(x), (float16)65500.0f)"},
      {"f(Tensor(A, [8,16]), _Buffer_<cinn_buffer_t*: 32>(_B))",
       "f(Tensor(A, [8, 16]), _Buffer_<cinn_buffer_t*: 32>(_B))"},
      {"A[Ramp(b,1,4)] = Broadcast(v,4)", "A[Ramp(b, 1, 4)] = Broadcast(v, 4)"},
      {"f(Reduce(sum, A[k],0.00000000f), Reduce(Max, x,), Reduce(&&, x,true))",
       "f(Reduce(sum, A[k], 0.0f), Reduce(max, x), Reduce(all, x, true))"},
      {"{\nalloc(_T, 8, 4)\nalloc(_U, )\nfree(_T)\n0\n__syncthreads()\n}",
       "alloc(_T, 8, 4)\nalloc(_U)\nfree(_T)\n0\n__syncthreads()"},
      {"const ns::float4<4> v = const ns::float4<4>*(get_addr(A[i]))[0]",
       "const ns::float4<4> v = cast<const ns::float4<4>*>(get_addr(A[i]))[0]"},
      {"float4* p = float4*(get_addr(B[i]))\np[0] = v",
       "float4* p = cast<float4*>(get_addr(B[i]))\np[0] = v"},
      {"cinn_buffer_t* b\nfloat32<4> v\nunsigned int n",
       "cinn_buffer_t* b\nfloat32x4 v\n`unsigned int` n"},
      {"x[0] = ((cinn_pod_value_t*)(args))[1]", "x[0] = cast<cinn_pod_value_t*>(args)[1]"},
      {"(float8e4m3)1.0f", "cast<float8e4m3>(1.0f)"},
      {"f(pod_value_to_cinn_buffer_t*(x))", "f(pod_value_to<cinn_buffer_t*>(x))"},
      {"in[k] = k[k] + for[blockIdx.x] + max[0] + a.b_0[]",
       "in[k] = k[k] + for[blockIdx.x] + max[0] + a.b_0[]"},
      {"for (i, 0, 2)\n  default for (j, 0, S0)\n    if (c) A[i] = 0\n    else\n      A[i] = 1",
       "serial for (i, 0, 2) {\n  default for (j, 0, S0) {\n    if (c) {\n      A[i] = 0\n    } "
       "else {\n      A[i] = 1\n    }\n  }\n}"},
      {"thread_bind[invalid info] for (i, 0, 2) {}",
       "thread_bind[invalid info] for (i, 0, 2) {\n}"},
      {"poly_for (i, 0, (i <= 9), 1) {}", "serial poly_for (i, 0, i <= 9, 1) {\n}"},
      {"Schedule (b) {\n i = axis.bind(0)\n read_buffers(_A[i(0:32), j(undefined:undefined)], "
       "_C[])\n write_buffers()\n attrs(extra:ax0,ax1, depth:0, empty:)\n}",
       "ScheduleBlock(b) {\n  i = axis.bind(0)\n  read_buffers(_A[i(0:32), "
       "j(undefined:undefined)], _C[])\n  attrs(depth:0, empty:, extra:ax0,ax1)\n}"},
      {"ScheduleBlock(b) { attrs(a:1, 2, b:007, c:f(x, y), d:1e-05, e:a::b) }",
       "ScheduleBlock(b) {\n  attrs(a:\"1, 2\", b:\"007\", c:\"f(x, y)\", d:1e-05, e:\"a::b\")\n}"},
      {"{ f() }, { g() }", "f()\ng()"},
      {"Expr 0 {\n{ f() }\n}  // end Expr 0\nExpr 1 {\n g()\n}  // end Expr 1", "f()\ng()"},
      {"{  }", "{\n}"},
      {"Module m {\n\nfunction f (_A, S0)\nA[0] = T[S0]\n}",
       "Module m {\n  function f (_A, S0) {\n    buffer T\n    A[0] = T[S0]\n  }\n}"},
      {"function f (in in: int32[2]) {}\nfunction g () {}",
       "function f (in in: int32[2]) {\n}\n\nfunction g () {\n}"},
  };
  for (const auto& [text, expected] : spellings) {
    EXPECT_EQ(Formatted(text), expected);
    EXPECT_IR_EQ(text, expected);
  }
}

TEST(Grammar, FilesAsPeopleSaveThem) {
  const char* clean = "function f (out B: int32[2]) {\n  B[0] = (1 +\n 2)\n  B[1] = 2\n}\n";
  EXPECT_IR_EQ(
      "\xef\xbb\xbf"
      "function f (out B: int32[2])\r\n{\r\n\tB[0] = (1 +\r\n 2) // caf\xe9\r\n\tB[1] = /* x */ 2  "
      "\r\n}",
      clean);
  EXPECT_IR_EQ("// top\rfunction f(out B:int32[2]){\rB[0]=1+2\r\r\rB[1]=\xc2\xa0 2}", clean);
  EXPECT_EQ(Formatted("\xe5\x8f\x98[0] = 1"), "\xe5\x8f\x98[0] = 1");
}

TEST(Grammar, ShapesMayUseLaterParameters) {
  const Var n("n");
  const Tensor a("A", kFloat32, {n + 2});
  EXPECT_IR_EQ(Function("f", {In(a), In(n)}, {}), "function f (in A: float32[n + 2], n: int32) {}");
}

TEST(Grammar, AnInitSharesTheBufferOfItsReduction) {
  const auto init_of = [](const std::string& rest) {
    return Formatted("function f (_A, _C) {\n C__reduce_init[0] = 0\n" + rest + "\n}");
  };
  EXPECT_THAT(init_of("C[0] = C[0] + A[0]"), HasSubstr("tensor C__reduce_init on C\n"));
  EXPECT_THAT(
      init_of(
          "C_local_temp_buffer[0] = C_local_temp_buffer[0] + A[0]\nC[0] = C_local_temp_buffer[0]"),
      HasSubstr("on C_local_temp_buffer\n"));
  EXPECT_THAT(init_of("C_local_temp_buffer[0] = C_local_temp_buffer[0] + 1 + 1 + 1 + 1 + 1"),
              HasSubstr("on C_local_temp_buffer\n"));
  // This cache is a reader's.
  EXPECT_THAT(init_of("C[0] = C[0] + A[0]\nC_local_temp_buffer[0] = C[0]"), HasSubstr("on C\n"));
}

TEST(Grammar, WhatADumpDefinesCanBeRenamed) {
  const CompareOptions alpha = {.names = Names::kAlpha};
  const char* dump =
      "function f (_A, _B) {\n alloc(_T, 4)\n T[0] = A[S0]\n g(Tensor(T, [4]), _B)\n}";
  EXPECT_IR_EQ(dump,
               "function h (_X, _Y) {\n alloc(_U, 4)\n U[0] = X[S0]\n g(Tensor(U, [4]), _Y)\n}",
               alpha);
  EXPECT_IR_NE(dump,
               "function f (_B, _A) {\n alloc(_T, 4)\n T[0] = A[S0]\n g(Tensor(T, [4]), _B)\n}",
               alpha);
  EXPECT_IR_NE(dump,
               "function f (_A, _B) {\n alloc(_T, 4)\n T[0] = A[S1]\n g(Tensor(T, [4]), _B)\n}",
               alpha);
}

TEST(Grammar, OptionsWorkOnWhatADumpImplies) {
  for (const Names names : {Names::kExact, Names::kAlpha}) {
    EXPECT_IR_EQ(
        "function f (_A) { ScheduleBlock(T) {\n read_buffers(_U[], _Stale[])\n T[0] = U[0] } }",
        "function f (_A) { ScheduleBlock(T) { T[0] = U[0] } }",
        {.names = names, .ignore_annotations = true});
    EXPECT_IR_EQ("function f (_A) { A[0] = X[0] + Y[0]\n X[0] = 1\n Y[0] = 2 }",
                 "function f (_A) { A[0] = Y[0] + X[0]\n X[0] = 1\n Y[0] = 2 }",
                 {.names = names, .commutative = true});
    EXPECT_IR_EQ("function f (_A) { A[0] = X[0] + Y[0] }", "function f (_A) { A[0] = Y[0] + X[0] }",
                 {.names = names, .commutative = true});
  }
}

TEST(BadInput, NamesThePlaceAndTheCause) {
  const std::pair<std::string, const char*> cases[] = {
      {"", "t.ir:1:1: there is no IR"},
      {"function f (_A)\n{\n  A[0] = 1\n",
       "t.ir:3:11: expected '}' to close the '{' on line 2, but the text ends here; is it cut "
       "off?"},
      {"function f (_A)\n", "t.ir:1:16: expected a statement, but the text ends here"},
      {"{\n A[0] =\n B[0] = 1\n}", "t.ir:2:8: expected a value, but the line ends here"},
      {"{\n A[0]\n}", "t.ir:2:6: expected '=', but the line ends here"},
      {"A[0] = 1 B[0] = 2", "t.ir:1:10: expected the end of the line, but found 'B'"},
      {"#include <stdio.h>\nint main() {}",
       "t.ir:1:1: expected a statement, but found '#', which belongs to C source"},
      {"A[0] = 1;",
       "t.ir:1:9: expected the end of the line, but found ';', which belongs to C source"},
      {"\x7f"
       "ELF\2\1\1\0\0\0"s,
       "binary data"},
      {"\xff\xfe"
       "f\0(\0)\0"s,
       "UTF-16"},
      {"f\0(\0)\0"s, "UTF-16"},
      {"f(\"caf\xe9\")", "t.ir:1:7: this byte is not UTF-8"},
      {"A[0] = \xe2\x88\x92"
       "1",
       "t.ir:1:8: expected a value, but found the character U+2212"},
      {"A[0] = 2147483648", "t.ir:1:8: 2147483648 is out of range for int32; an int64 ends in ll"},
      {"A[0] = 9223372036854775808ll", "out of range for int64"},
      {"A[0] = 99999999999999999999ull", "out of range for uint64"},
      {"A[0] = (uint8_t)-1", "-1 is out of range for uint8"},
      {"A[0] = 1e39f", "1e39f is out of range for float32"},
      {"A[0] = 1e-60f", "out of range for float32"},
      {"A[0] = (float16)1e5f", "out of range for float16"},
      {"A[0] = 1.2.3", "1.2.3 is not a number"},
      {"A[0] = Ramp(0, 1, 0)", "a vector has 1 to"},
      {"f(\"abc)", "a quote that is not closed"},
      {"f() /* x", "a comment that is never closed"},
      {"buffer T: int32[1] @sharde", "t.ir:1:20: there is no property @sharde here"},
      {"ScheduleBlock(b) { i, j = axis.bind(0) }", "this names 2 axes, but binds 1 values"},
      {"ScheduleBlock(b) { attrs(k:1, k:2) }", "the key k occurs twice"},
      {"f(Constant(int32[3], [1, 2]))", "shape has 3 elements, but its data has 2"},
      {"function f () {}\ng()", "either functions or bare statements"},
      {"function f () {\n g()\nfunction h () {}", "t.ir:3:1: a function cannot start here"},
      {"f()\n}", "t.ir:2:1: expected a function or a statement, but found '}'"},
  };
  for (const auto& [text, expected] : cases) EXPECT_THAT(ErrorOf(text), HasSubstr(expected));
  EXPECT_EQ(ErrorOf("{\n\tA[\x1b] = 1\n}"),
            "t.ir:2:4: expected a value, but found '\\x1b'\n    A[\\x1b] = 1\n      ^~~~");
}

TEST(BadInput, NestingHasALimit) {
  OnSmallStack([] {
    const auto nest = [](int depth) {
      return "function f () {\n" + Repeat("if (true) {\n", depth) + Repeat("}", depth + 1);
    };
    EXPECT_IR_EQ(Formatted(nest(kMaxNesting)), nest(kMaxNesting));
    EXPECT_THAT(ErrorOf(nest(kMaxNesting + 1)),
                HasSubstr("t.ir:10002:1: statements are nested deeper than the limit"));
    EXPECT_THAT(ErrorOf(Repeat("(", 1'000'000)), HasSubstr("the text ends here"));
  });
}

constexpr const char* kLog =
    "Log file created at: 2025/11/19 10:56:46\n"
    "I1119 10:56:46.273334 69953 lower.cc:12] calling function f (slowly) for (i, j)\n"
    "I20251119 10:56:46.273334 69953 optimize.cc:66] After Optimize X:function f (_A)\n{\n  A[0] = "
    "1\n}\n"
    "a line that Python printed; it's no IR\n"
    "W1119 10:56:46.3 7 other.cc:9] \nfunction g (_B)\n{\n}\n";

TEST(Log, DumpsAreFoundAmongOtherMessages) {
  const std::vector<LoggedDump> dumps = FindDumps(kLog);
  ASSERT_EQ(dumps.size(), 2);
  EXPECT_EQ(dumps[0].label, "After Optimize X");
  EXPECT_EQ(dumps[0].thread, "69953");
  EXPECT_EQ(dumps[1].label, "other.cc:9");
  EXPECT_IR_EQ(kLog, "function f (_A) { A[0] = 1 }\nfunction g (_B) {}");
}

TEST(Log, NoFormOfDumpIsPassedOver) {
  const std::string prefix = "I1119 10:56:46.273334 1 o.cc:66] ";
  for (const std::string& dump :
       {"if ((i < 4)) {\nA[0] = 1\n} else {\nA[0] = 2\n}"s,
        "{\n float32 x = 1.0f\n}"s,
        "{\n f()\n}"s,
        "{\n}"s,
        "{ }"s,
        "A[0] = 1"s,
        "{ A[0] = 1 }"s,
        "{ { A[0] = 1 } }"s,
        "{ f(1) }"s,
        "{ int32 t = 1 }"s,
        "A[0] = 1\nA[select(i <= 0, 1, 2)] = 2"s,
        "int32 t = 1\nfor (i, 0, 4) { A[i] = t }"s,
        "if (a < 1) A[0] = 1\n{ A[1] = 1 }"s,
        "for (i, 0, 4) { A[i] = 1 }\nbuffer T: int32[4]\nT[0] = 1"s,
        "{ for (i, 0, 2) A[i] = 1 }"s,
        "serial for (i, 0, 2)\n  A[i] = 1"s,
        "function f (_A)\nalloc(_A, 1)"s,
        "{\nf()\n},\n{\ng()\n}"s,
        "\n-----\nfunction f (_A)\n{\n}"s,
        "\nfunction " + std::string(2000, 'f') + " (in A: int8[1])\n{\n}"}) {
    const std::string ir = dump.substr(dump.find_first_not_of("\n-"));
    EXPECT_IR_EQ(prefix + "After X:" + dump + "\nother output\n", ir);
    EXPECT_IR_EQ("50%\x1b[33m" + prefix + "After_X: " + dump + "\n\x1b[m" + prefix + "done", ir);
  }
  for (const std::string& other :
       {R"({"loss": 1})"s, "{'loss': 1}"s, "x " + Repeat("if (", 7000) + ")x"})
    EXPECT_IR_EQ(prefix + "function f (_A) {}\n" + other, "function f (_A) {}");
  EXPECT_IR_EQ(prefix + "Unrolled: { for (i, 0, 4) { A[i] = 2 } }", "for (i, 0, 4) A[i] = 2");
  for (const std::string middle : {"int32 t",
                                   "0",
                                   "float32*(get_addr(A[0]))[0] = 2.0f",
                                   "int32 t @range(0, 8) = 2",
                                   "`a b`[0] = 2",
                                   "unsigned int t = 2",
                                   "A[1]=2",
                                   "/* c */",
                                   "f(2) // c",
                                   "f(1,\n2)",
                                   "A[1,\n2] = 0",
                                   "alloc(_T, 2)",
                                   "bool t",
                                   "half t",
                                   "cinn_pod_value_t v",
                                   "int32 t // c",
                                   "1e-05f",
                                   "true",
                                   "(float16)1.5f",
                                   "A[\n0] = 2",
                                   "f(\n2)",
                                   "buffer `a b`: float32[4]",
                                   "/* 1) a\nb */",
                                   "for (j: int64, 0ll, 4ll) {\nf()\n}"}) {
    for (const std::string& ir :
         {"for (i, 0, 4) { B[i] = 1 }\n" + middle + "\nB[0] = 1", "{\n" + middle + "\nB[0] = 1\n}",
          "{\nB[1] = 1\n}\n" + middle + "\nB[0] = 1", "function f (_B) {\n" + middle + "\n}"})
      EXPECT_IR_EQ(prefix + "After cinn::X:" + ir + "\nother output\n", ir);
  }
  for (const std::string first :
       {"alloc(_T, 2)", "f(2)", "A[0] = 2", "A[0]=2", "bool t", "int32 t @range(0, 4) = 0",
        "float32*(get_addr(A[0]))[0] = 2.0f", "serial for (j: int64, 0, 2)"}) {
    const std::string ir = first + "\nfor (i, 0, 4) { B[i] = 1 }";
    EXPECT_IR_EQ(prefix + "After cinn::X:" + ir, ir);
  }
  for (const std::string other : {"12ms", "12", "Done", "loss[epoch 3]=0.5 (ok)", "all done\nbye"})
    EXPECT_IR_EQ(prefix + "After X:A[0]=1\n" + other, "A[0] = 1");
  for (const std::string label : {"After X:\n", "After X\n", "After X:half t\n"})
    EXPECT_IR_EQ(prefix + label + "A[0] = 1 // done;", "A[0] = 1");
  const std::string typed = "for (i: int64, 0, 2) {\nfor (j, 0, 2) f(i)\n}";
  EXPECT_IR_EQ(prefix + "Lowered " + typed, typed);
  EXPECT_IR_EQ(prefix + "After round: 3\n{\nf()\n}", "f()");
  EXPECT_IR_EQ(prefix + "AFTER X: { A[0] = 1 }", "A[0] = 1");
  const char* both = "function f (_A) {}\nfunction g (_A) {}";
  EXPECT_IR_EQ(prefix + "Beforefunction f (_A) {}\nAfter:\nfunction g (_A) {}", both);
  EXPECT_IR_EQ("function f (_A) {}\n" + prefix + "function g (_A) {}", both);
  EXPECT_THAT(ErrorOf(prefix + "function f (_A) {}\nA[0] = 1"), HasSubstr("not both"));
  for (const char* other :
       {"Enter function Lower(name: f)", "Module m {loaded}", "shape[0] = 3", "set: { }",
        "shapes after pass: { x[0] = 4, x[1] = 8 }", "after fusion: group size = 3",
        "{\n \"a\": 1\n}", "code:\nif (x) {\n  y[0] = 1;\n}"}) {
    EXPECT_THAT(FindDumps(prefix + other), testing::IsEmpty()) << other;
  }
}

TEST(Log, NoPartOfAMessageIsPassedOver) {
  const std::string prefix = "I1119 10:56:46.273334 1 o.cc:66] ";
  const std::string loop = "for (i, 0, 4) {\nB[i] = 1\n}\n";
  for (const std::string between : {"After X:\n", "The result:\n", "a\nb, c\nAfter X:\n// c\n"}) {
    for (const std::string& second : {loop, "C[0] = 1"s}) {
      const std::string log = prefix + "Before X:\n" + loop + between + second;
      const std::vector<LoggedDump> dumps = FindDumps(log);
      ASSERT_EQ(dumps.size(), 2) << log;
      EXPECT_IR_EQ(log.substr(dumps[1].span.begin), second);
    }
  }
  EXPECT_IR_EQ(prefix + "body: C[0] = 1\n" + loop, "C[0] = 1\n" + loop);
  EXPECT_IR_EQ(prefix + "After X:\nhalf4 v\n" + loop, "half4 v\n" + loop);
  for (const std::string malformed : {"C[0] += 1\nC[1] = 1", "C[0]=1 +"})
    EXPECT_THROW(Parse(prefix + "After X:\n" + loop + malformed), ParseError) << malformed;
  EXPECT_IR_EQ(prefix + loop + prefix + "After codegen:\nif (i < 4) {\nB[i] = 1; // c\n}", loop);
}

TEST(Log, SaysWhenGlogCutADump) {
  const std::string message =
      "I1119 10:56:46.273334 69953 optimize.cc:66] After X:function f (_A)\n{\n" +
      Repeat("  A[0] = (1 + 2)\n", 3000);
  EXPECT_THAT(ErrorOf(message.substr(0, kGlogMessageLimit)),
              HasSubstr("glog cuts a message at 30,000 bytes"));
  EXPECT_THAT(ErrorOf(message.substr(0, 20'000)), testing::Not(HasSubstr("glog cuts")));
}

/// The text at which `text` first differs from itself with `from` replaced by `to`.
std::string Located(const std::string& text, const std::string& from, const std::string& to) {
  const Source source(SourceText("t.ir", text));
  const Node other = Parse(std::string(text).replace(text.find(from), from.size(), to));
  return std::string(
      source.text().Text(source.Locate(FirstMismatch(source.root(), other)->lhs_path)));
}

TEST(Source, LocatesEachField) {
  const std::string text = R"(function f (in A: float32[8, 9], n: int32) {
    buffer T: float16[4] @shared
    vectorize[4] for (i, 0, (n + 3)) ScheduleBlock(B) {
      v: reduce(0, 7) = axis.bind(i)
      read_buffers(_A[v(0:32)])
      attrs(a:1, b:[5, 6])
      int32 t = g(v, select(p, -(q), 11))
      T[v] = ((A[v, v] * 2.0f) + A[v, (v + 12)])
    }
  })";
  const char* const edits[][3] = {{"9]", "1]", "9"},
                                  {"in A", "out A", "in"},
                                  {"float16", "float32", "float16"},
                                  {"@shared", "@local", "@shared"},
                                  {"ze[4]", "ze[2]", "4"},
                                  {"vectorize[4]", "unroll", "vectorize"},
                                  {"+ 3", "- 3", "n + 3"},
                                  {"(B)", "(C)", "B"},
                                  {"reduce", "spatial", "reduce"},
                                  {"7", "8", "7"},
                                  {"bind(i)", "bind(n)", "i"},
                                  {":32)", ":31)", "32"},
                                  {"a:1", "a:2", "a:1"},
                                  {"6]", "7]", "6"},
                                  {"g(", "h(", "g"},
                                  {"(q)", "(r)", "q"},
                                  {"11", "10", "11"},
                                  {"T[v]", "A[v]", "T"},
                                  {"2.0f", "3.0f", "2.0f"},
                                  {"12", "13", "12"}};
  for (const auto& edit : edits) EXPECT_EQ(Located(text, edit[0], edit[1]), edit[2]);
  EXPECT_EQ(Located("a + (b * 3)", "3", "4"), "3");
}

// The lexer reads names 16 bytes at a time, and remembers the short ones by those bytes.
TEST(Grammar, NamesOfEveryLengthStayApart) {
  for (const std::string tail : {"", "b", "_9", ".x", "::y", "\xc3\xa9"}) {
    for (std::size_t length = 1; length < 50; ++length) {
      const std::string stem(length, 'q');
      const std::string name = stem + tail;
      for (const std::size_t room : {0, 1, 15, 16, 17}) {
        const Expr sum = ParseExpr(name + "z+" + stem + "+" + name + std::string(room, ' '));
        EXPECT_IR_EQ(sum,
                     Make(Add{Make(Add{Var(name + "z", kUnknownType), Var(stem, kUnknownType)}),
                              Var(name, kUnknownType)}));
      }
    }
  }
}

TEST(Grammar, ANameKeepsItsMeaningAmongThousandsThatComeAndGo) {
  std::string text = "int64 kept = 1ll\n";
  for (int i = 0; i < 3000; ++i) {
    const std::string own = "v" + std::to_string(i % 1100);
    text += "for (" + own + ", 0, 2) {\n  A[" + own + ", kept] = " + own + "\n}\n";
  }
  const Stmt program = ParseStmt(text);
  const List<Stmt>& stmts = program.As<Block>()->stmts;
  for (std::size_t i = 1; i < stmts.size(); ++i) {
    const For& loop = *stmts[i].As<For>();
    const Store& store = *loop.body->stmts[0].As<Store>();
    EXPECT_EQ(loop.var->name.str(), "v" + std::to_string((i - 1) % 1100));
    EXPECT_TRUE(store.indices[0].SameAs(loop.var) && store.value.SameAs(loop.var)) << i;
    EXPECT_EQ(store.indices[1].type(), kInt64);
  }
}

TEST(Source, ColumnsCountCharacters) {
  const SourceText text("t.ir",
                        "\xef\xbb\xbf"
                        "a\r\n\xc3\xa9\tb\rc");
  EXPECT_EQ(text.PositionOf(3).column, 1);
  EXPECT_EQ(text.PositionOf(9).line, 2);
  EXPECT_EQ(text.PositionOf(9).column, 3);
  EXPECT_EQ(text.PositionOf(11).line, 3);
}

}  // namespace
}  // namespace cinn_ir::test
