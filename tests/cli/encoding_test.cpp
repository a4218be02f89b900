// Compressed and UTF-16 files, for every command.
#include <fmt/format.h>

#include "tests/support/shell.hpp"

namespace bitsieve::test {
namespace {

using Encodings = ShellTest;

TEST_F(Encodings, GiveThePlainFilesResultFromFilesAndPipes) {
  const std::string jobs = R"(
    bitsieve sort --column id $f; bitsieve dedup <$f; cat $f | bitsieve match $f -c
    bitsieve set and $f <(cat $f) --column 1 -c 2>/dev/null; bitsieve bloom build $f -o - | cksum)";
  ASSERT_EQ(run("(echo id,name; seq 60000 | sed 's/$/,Zoë 🙂/') >plain"), prints(""));
  const Outcome expected = run("f=plain" + jobs);
  ASSERT_EQ(expected.err, "");
  for (const char* encode :
       {"gzip", "zstd", "iconv -f UTF-8 -t UTF-16", "iconv -f UTF-8 -t UTF-32",
        R"({ printf '\xfe\xff'; sed 's/$/\r/' | iconv -f UTF-8 -t UTF-16BE; })",
        "iconv -f UTF-8 -t UTF-16 | gzip"}) {
    EXPECT_TRUE(run(fmt::format("cat plain | {} >encoded; f=encoded", encode) + jobs) == expected)
        << encode;
  }
}

TEST_F(Encodings, OutputIsCompressedByItsEnding) {
  EXPECT_EQ(run("seq 200000 >in; bitsieve sort in -o a.gz && zcat a.gz | cmp - in &&"
                "bitsieve dedup in -o b.zst && zstdcat b.zst | cmp - in &&"
                "bitsieve sort -u in -o c.npy.gz && bitsieve sort c.npy.gz | cmp - in &&"
                "bitsieve sort in --to u32 -o d.zst && bitsieve sort --from u32 d.zst | cmp - in &&"
                "bitsieve bloom build in -o f.gz && gzip -t f.gz && bitsieve match -c f.gz in &&"
                "bitsieve sort /dev/null -o e.gz && zcat e.gz"),
            prints("200000\n"));
}

TEST_F(Encodings, ADamagedFileIsAnErrorAndLeavesNoOutput) {
  ASSERT_EQ(run("seq 99999 | gzip | head -c -5 >cut.gz; seq 99999 | zstd | head -c -1 >cut.zst\n"
                "{ seq 9 | gzip | head -c -8; echo 1234567; } >sum.gz; echo a >plain.gz\n"
                R"(printf '\xff\xfea\0\n' >odd; printf '\xff\xfe\0\xdc\n\0' >lone)"),
            prints(""));
  for (const auto& [file, cause] : {std::pair{"cut.gz", "cut short"},
                                    {"cut.zst", "cut short"},
                                    {"sum.gz", "checksum"},
                                    {"plain.gz", "gzip"},
                                    {"odd", "UTF-16"},
                                    {"lone", "impossible character"}}) {
    for (const char* command : {"sort", "dedup", "set or", "bloom build"})
      EXPECT_TRUE(fails(run(fmt::format("bitsieve {} {} -o out", command, file)), {file, cause}));
  }
  EXPECT_EQ(run("test ! -e out"), prints(""));
}

TEST_F(Encodings, RawIntegersMayStartLikeAnything) {
  EXPECT_EQ(run("echo 559903 | bitsieve sort --to u32 | bitsieve sort --from u32;"
                "echo 65279 | bitsieve sort --to u32 | bitsieve sort --from u32"),
            prints("559903\n65279\n"));
}

TEST_F(Encodings, AFilterOpensUnderAnyName) {
  EXPECT_EQ(run("echo a | bitsieve bloom build -o f; cp f f.gz; cp f f.roaring; bitsieve match "
                "f.gz | bitsieve match f.roaring",
                "a\nb\n"),
            prints("a\n"));
}

TEST_F(Encodings, AnEndlessLineInASmallFileIsRefused) {
  EXPECT_TRUE(fails(run("head -c 100M /dev/zero | zstd >bomb; bitsieve dedup bomb"), {"16 MiB"}));
}

}  // namespace
}  // namespace bitsieve::test
