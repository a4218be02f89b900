// --column and --sep.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/shell.hpp"

namespace bitsieve::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

class Tables : public ShellTest {
 protected:
  Outcome on(std::string_view table, const std::string& arguments) {
    folder.write("t.csv", table);
    return run("bitsieve " + arguments + " t.csv");
  }
};

TEST_F(Tables, UntidyOnesGiveTheCleanResult) {
  for (const char* table :
       {"name,id\na,2\nb,1\n", "name;id\na,x;2\nb;1", "name\tid\r\na;,\t2\r\nb\t1\r\n",
        "name|id\ra|2\rb|1\r", "\"name\",\"ID\"\n\"a\n\"\"9\"\",8\n\",\"2\"\n\"\",1\n",
        "\xef\xbb\xbfname, Id \n a, 2\n b, \"1\"\n", "Report of 2 January\n\nname,id\na,2\nb,1\n",
        "Report,,\n,,\nname,id,\na,2,\n,,\nb,1,\n,,\n", "# made by us, 2026\nname,id\na,2\nb,1\n",
        "sep=;\nname;id\na;2\nb;1\n", "\"full\nname\",id,more\n5\" disk,2.0,x\nb,=\"1\"\n",
        "name,id\n\"a\" or \"b\",2\nb,1,,\n"}) {
    for (const std::string flags : {"id --verify", "2", "2 --device reference"}) {
      const Outcome outcome = on(table, "sort --column " + flags);
      EXPECT_EQ(outcome.out, "1\n2\n") << table << flags << outcome.err;
    }
  }
}

TEST_F(Tables, SayWhatTheySkip) {
  EXPECT_EQ(on("id,name\n1,a\n", "sort --column id"), prints("1\n"));
  EXPECT_THAT(on("Users\nid,name\n1,a\n", "sort --column id").err,
              HasSubstr("skipped the heading \"Users\""));
  EXPECT_THAT(on("id,name\n1,a\n", "sort --column 1").err,
              HasSubstr("skipped the heading \"id,name\""));
  EXPECT_EQ(on("id,name\n1,a\n,b\n\"\",c\n", "sort --column id"),
            (Outcome{0, "1\n", "bitsieve: t.csv: skipped 2 rows with nothing in the column\n"}));
  EXPECT_EQ(on("User ID,name\n1,a\n", "sort --column user_id"), prints("1\n"));
  EXPECT_EQ(on("2,a\n1,b\n", "sort --column 1"), prints("1\n2\n"));
  EXPECT_EQ(on("", "sort --column id"), prints(""));
}

TEST_F(Tables, NameTheCauseOfADoubt) {
  EXPECT_TRUE(fails(on("a,b\n1,2\n", "sort --column id"), {"no column \"id\"", "\"a\", \"b\""}));
  EXPECT_TRUE(fails(on("a,b\n1,2\n", "sort --column 3"), {"no column 3"}));
  EXPECT_TRUE(fails(on("id,id\n1,2\n", "sort --column id"), {"columns 1 and 2"}));
  EXPECT_TRUE(fails(on("name,id\n\"a\nb\",1\nDoe, 2,3\n", "sort --column id"),
                    {"t.csv:4:", "3 fields", "quotes"}));
  EXPECT_TRUE(fails(on("id\n1,234\n", "sort --column id"), {"t.csv:2:", "2 fields"}));
  EXPECT_TRUE(fails(on("5\n1,234\n", "sort --column 1"), {"t.csv:2:", "1,234"}));
  EXPECT_TRUE(fails(on("name,id\na,1\nTotal\n", "sort --column id"), {"t.csv:3:", "no column 2"}));
  EXPECT_TRUE(
      fails(on("name,id\na,1\n\"b,2\nc,3\n", "sort --column id"), {"t.csv:3:", "never closed"}));
  EXPECT_TRUE(fails(on("name,id\n\"a,1\n\"b,2\n", "sort --column id"), {"t.csv:2:", "later line"}));
  EXPECT_TRUE(
      fails(on("name,id\na,\"1\n2\"\n", "sort --column id"), {"t.csv:2:", "not an integer"}));
  EXPECT_TRUE(fails(on("name,id\na,\"1,234\"\n", "sort --column id"), {"t.csv:2:", "separators"}));
  EXPECT_TRUE(fails(on("a;b,c\n", "dedup --column 2"), {"--sep"}));
  EXPECT_TRUE(fails(on("", "sort --column 0"), {"from 1"}, 2));
  EXPECT_TRUE(fails(on("", "sort --sep ab"), {"--sep"}, 2));
}

TEST_F(Tables, AreNotGuessedAt) {
  EXPECT_TRUE(fails(on("a;17,0\nb;42,0\n", "sort --column 2"), {"--sep"}));
  EXPECT_TRUE(fails(on("id,n\r1,\"a\nb\"\r2,c\r", "sort --column id"), {"one kind of line end"}));
  EXPECT_TRUE(fails(on("id,\"n\"\r1,\"a\nb\"\r", "sort --column id"), {"one kind of line end"}));
  EXPECT_TRUE(fails(on(" id | n\n----+--\n  1 | a\n", "sort --column id"), {"export it as CSV"}));
}

TEST_F(Tables, LoseNoRowThatLooksLikeAHeading) {
  EXPECT_EQ(on("#,id\n1,50\n2,60\n", "sort --column 2 --header"), prints("50\n60\n"));
  EXPECT_EQ(on("#ff0000,1\n#a,2\n", "sort --column 2"), prints("1\n2\n"));
  EXPECT_EQ(on("Ann,\nBob,\nCy,5\n", "dedup --type int --column 2"), prints("Ann,\nBob,\nCy,5\n"));
  EXPECT_EQ(run("{ yes Ann, | head -20; echo Cy,5; } | bitsieve sort --column 2").out, "5\n");
  EXPECT_EQ(on("Users\nid\n1\n1\n", "dedup --type int --column 1").out, "id\n1\n");
  EXPECT_EQ(on("# c\nid,n\na,1\na,2\n", "dedup --column 1 --header").out, "id,n\na,1\n");
  EXPECT_EQ(on("id\te\n1\tNULL\n2\tNULL\n", "dedup --type email --column e"),
            prints("id\te\n1\tNULL\n2\tNULL\n"));
}

TEST_F(Tables, NeverSwallowAMistypedValue) {
  for (const char* table :
       {"a,l234\nb,1\n", "a,NULL\nb,1\n", "7,oops\n8,1\n", "name,id\na,unknown\nb,1\n"})
    EXPECT_EQ(on(table, "sort --column 2").status, 1) << table;
  EXPECT_TRUE(fails(on("1,a\nid,name\n2,b\n", "sort --column id"), {"below a row of values"}));
  EXPECT_TRUE(fails(on("some,of,these,1\n2\n", "sort --sep ,"), {"t.csv:1:", "some"}));
}

TEST_F(Tables, RowsStayWholeAcrossChunksAndPipes) {
  ASSERT_EQ(
      run(R"({ echo note,id; seq 90000 | awk '{ printf "\"%d,\n%d,\"\"\n\",%d\n", -$1, -$1, $1 }'; } >t.csv; seq 90000 >ids)"),
      prints(""));
  EXPECT_EQ(run("bitsieve sort --column id --threads 3 --verify t.csv | cmp - ids &&"
                "dd bs=777 <t.csv 2>/dev/null | bitsieve dedup --column note | cmp - t.csv"),
            prints(""));
  EXPECT_TRUE(fails(run("echo a,b >>t.csv; bitsieve count --column id t.csv"), {"t.csv:270002:"}));
}

TEST_F(Tables, DedupAndMatchPrintWholeRowsUnderOneHeader) {
  constexpr std::string_view table =
      "Name,Mail\r\n\"a, b\",A@x.org\r\nnone,\r\nc,\"a@X.org\"\r\nd,d@y.org\r\nnil,\r\n";
  EXPECT_EQ(on(table, "dedup --type email --column 2"),
            prints("Name,Mail\n\"a, b\",A@x.org\nnone,\nd,d@y.org\nnil,\n"));
  EXPECT_EQ(on(table, "dedup --type email --column mail --seen f"),
            on(table, "dedup --type email --column 2"));
  folder.write("list", "d@y.org\n");
  EXPECT_EQ(on(table, "match list --column mail t.csv"),
            prints("Name,Mail\nd,d@y.org\nd,d@y.org\n"));
  EXPECT_EQ(on(table, "match list --column 2 --header"), prints("Name,Mail\nd,d@y.org\n"));
  EXPECT_EQ(on(table, "match list --column mail -vc"), prints("4\n"));
  EXPECT_EQ(on("k\n\"a\"\"b\"\na\"b\n a\"b\n", "dedup --column k"),
            prints("k\n\"a\"\"b\"\n a\"b\n"));
  folder.write("other.csv", "mail,name\n");
  EXPECT_TRUE(fails(on(table, "dedup --column mail -o out other.csv"), {"headers differ"}));
}

TEST_F(Tables, CanBeListsToo) {
  constexpr std::string_view table = "id,name\n1,a\n2,b\n";
  folder.write("named.tsv", "x\tID\ny\t2\n");
  folder.write("plain", "1\n");
  EXPECT_EQ(on(table, "match named.tsv --column id"), prints("id,name\n2,b\n"));
  EXPECT_EQ(on(table, "match plain --column id --type int"), prints("id,name\n1,a\n"));
  EXPECT_EQ(on("2\n3\n", "match named.tsv --list-column id"), prints("2\n"));
  EXPECT_EQ(on(table, "set minus --column id t.csv plain named.tsv"), prints(""));
  EXPECT_EQ(on(table, "set and --column id plain"), prints("1\n"));
  EXPECT_EQ(run("bitsieve bloom build --column name t.csv -o f; bitsieve match f", "name\nb\n"),
            prints("b\n"));
}

TEST_F(Tables, ASeparatorAloneReadsAList) {
  EXPECT_EQ(on("3, 1,\n\"2\",,4", "sort --sep ,"), prints("1\n2\n3\n4\n"));
  EXPECT_EQ(on("b a\nb  \"c d\"", "dedup --sep space"), prints("b\na\n\"c d\"\n"));
  EXPECT_TRUE(fails(on("1,2\n3,x\n", "sort --sep ,"), {"t.csv:2:", "\"x\""}));
  EXPECT_EQ(run("seq -s, 2500000 | bitsieve set or --sep , -c"), prints("2500000\n"));
}

TEST_F(Tables, AreRefusedPastTheLimits) {
  const std::string wide(100'000, ',');
  EXPECT_EQ(on("id" + wide.substr(1) + "\n1" + wide.substr(1), "sort --column id"), prints("1\n"));
  EXPECT_TRUE(fails(on("id" + wide, "sort --column id"), {"t.csv:1:", "100000"}));
  EXPECT_TRUE(fails(on("1,2\n1" + wide, "sort --column 1"), {"t.csv:2:", "100000"}));
  EXPECT_TRUE(fails(run("{ echo id; echo '\"'; yes 123456789; } | bitsieve sort --column id; exit "
                        "${PIPESTATUS[1]}"),
                    {":2:", "16 MiB"}));
  EXPECT_TRUE(
      fails(run("yes a,b | bitsieve sort --column id; exit ${PIPESTATUS[1]}"), {"no column"}));
}

}  // namespace
}  // namespace bitsieve::test
