// Raw and .npy files, in and out.
#include <fmt/format.h>

#include "tests/support/shell.hpp"

namespace bitsieve::test {
namespace {

using namespace std::string_literals;

using BinaryFormat = ShellTest;

std::string npy(const std::string& type, const std::string& shape, const std::string& values) {
  const std::string dictionary =
      fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}, }}", type, shape);
  return fmt::format("\x93NUMPY\x01{0}v{0}{1:117}\n{2}", '\0', dictionary, values);
}

TEST_F(BinaryFormat, RawValuesAreLittleEndian) {
  const std::string bytes = "\xfe\xff\xff\xff\x01\x02\0\0"s;
  EXPECT_EQ(run("bitsieve sort --from u32", bytes), prints("513\n4294967294\n"));
  EXPECT_EQ(run("bitsieve sort --from i32", bytes), prints("-2\n513\n"));
  EXPECT_EQ(run("bitsieve sort --from u64", bytes), prints("2207613190142\n"));
  EXPECT_EQ(run("bitsieve sort --from i64", std::string(8, '\xff')), prints("-1\n"));
  EXPECT_EQ(run("bitsieve sort --to i32", "513\n-2\n"), prints(bytes));
  EXPECT_EQ(run("bitsieve sort --to u64", "2207613190142\n"), prints(bytes));
}

TEST_F(BinaryFormat, ACutRawFileIsAnError) {
  EXPECT_TRUE(fails(run("bitsieve sort --from u32", "12345"), {"cut short", "5 bytes"}));
}

TEST_F(BinaryFormat, AValueThatDoesNotFitIsAnError) {
  for (const auto& [format, value] : {std::pair{"u32", "4294967296"},
                                      {"u32", "-1"},
                                      {"i32", "2147483648"},
                                      {"i32", "-2147483649"},
                                      {"u64", "-1"},
                                      {"i64", "9223372036854775808"}}) {
    EXPECT_TRUE(fails(run(fmt::format("bitsieve sort --to {} -o out", format), value),
                      {value, "does not fit"}));
    EXPECT_EQ(run("ls -A"), prints(""));
  }
}

TEST_F(BinaryFormat, NpyOutputKeepsTheInputsType) {
  folder.write("in.npy", npy("'>i2'", "(3,)", "\0\x05\xff\xfe\0\x05"s));
  const std::string expected = npy("'<i2'", "(2,)", "\xfe\xff\x05\0"s);
  EXPECT_EQ(run("bitsieve sort -u in.npy -o out.npy; cat out.npy"), prints(expected));
  EXPECT_EQ(run("cat in.npy | bitsieve sort -u --to npy | cat"), prints(expected));
}

TEST_F(BinaryFormat, NpyOutputOfTextIsInt64OrUint64) {
  EXPECT_EQ(run("bitsieve sort --to npy", "1\n"),
            prints(npy("'<i8'", "(1,)", "\1\0\0\0\0\0\0\0"s)));
  EXPECT_EQ(run("bitsieve sort --to npy", "18446744073709551615\n"),
            prints(npy("'<u8'", "(1,)", std::string(8, '\xff'))));
  EXPECT_EQ(run("bitsieve sort --to npy"), prints(npy("'<i8'", "(0,)", "")));
}

TEST_F(BinaryFormat, ADamagedNpyFileIsAnError) {
  const std::string whole = npy("'|u1'", "(2, 2)", "\4\3\2\1");
  EXPECT_EQ(run("bitsieve sort", whole), prints("1\n2\n3\n4\n"));
  for (const std::size_t size : {0, 3, 7, 9, 60, 128, 131}) {
    folder.write("cut.npy", whole.substr(0, size));
    EXPECT_TRUE(fails(run("bitsieve sort cut.npy -o out"), {"cut.npy"})) << size;
  }
  EXPECT_TRUE(fails(run("bitsieve sort", whole + "\5"), {"too long"}));
  EXPECT_TRUE(fails(run("bitsieve sort", npy("'<u8'", "(1000000000000000,)", "")), {"cut short"}));
  EXPECT_TRUE(
      fails(run("bitsieve sort", npy("'<u8'", "(4294967296, 4294967296)", "")), {"damaged"}));
  EXPECT_TRUE(fails(run("bitsieve sort", "\x93NUMPY\2\0\xff\xff\xff\xff"s), {"longer than"}));
  EXPECT_TRUE(fails(run("bitsieve sort", npy("[('id', '<u4')]", "(0,)", "")), {"not an integer"}));
  EXPECT_EQ(run("ls -A"), prints("cut.npy\n"));
}

TEST_F(BinaryFormat, ReadsWhatNumpyWrote) {
  if (outside_data().empty()) GTEST_SKIP() << "needs BITSIEVE_TEST_DATA";
  const auto sort = [&](const char* name) {
    return run(fmt::format("bitsieve sort '{}/npy/{}.npy'", outside_data(), name));
  };
  for (const char* name : {"u4_le", "u4_be", "u4_v2", "u4_v3"}) {
    EXPECT_EQ(sort(name), prints("0\n7\n7\n65536\n4294967295\n")) << name;
  }
  EXPECT_EQ(sort("u4_empty"), prints(""));
  EXPECT_EQ(sort("u4_scalar"), prints("9\n"));
  EXPECT_EQ(sort("i8_default"), prints("-9223372036854775808\n-1\n5\n5\n9223372036854775807\n"));
  EXPECT_EQ(sort("u8_big"),
            prints("0\n9007199254740992\n9007199254740993\n18446744073709551615\n"));
  EXPECT_EQ(sort("i4_2d_fortran"), prints("1\n2\n3\n4\n5\n6\n"));
  EXPECT_TRUE(fails(sort("f8"), {"<f8", "not an integer"}));
}

}  // namespace
}  // namespace bitsieve::test
