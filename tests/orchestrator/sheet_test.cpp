#include "workflow/sheet.hpp"

#include "tests/support/testing.hpp"

namespace ccsflow::test {

class Sheet : public Sandbox {
 protected:
  Rows parse(const std::string& text) {
    write("sheet.txt", text);
    write("a, b.bam", "");
    return read_sheet(
        path("sheet.txt"),
        {{.name = "Sample_ID", .type = "name"}, {.name = "Path", .type = "file", .unique = true}},
        path());
  }
};

TEST_F(Sheet, ReadsTheSameHoweverItWasSaved) {
  const Rows expected = {{"Zoë 1", path("a, b.bam")}};
  for (const char* text :
       {"Sample_ID\tPath\nZoë 1\ta, b.bam\n", "\xEF\xBB\xBFSample_ID\tPath\r\nZoë 1\ta, b.bam\r\n",
        "Sample_ID\tPath\rZoë 1\ta, b.bam", "sample id,PATH\nZoë 1,\"a, b.bam\"\n,\n",
        "Run of 3 May;;\n\nPath;Notes;Sample_ID\n a, b.bam ;\"two\nlines\"; Zoë 1\n",
        "Sample_ID\tNote\tPath\nZoë 1\t\"a\ttab\"\ta, b.bam\n",
        "#Sample_ID\tPath\t\n# S0\tgone.bam\nZoë 1\t./a, b.bam\t\n"}) {
    EXPECT_EQ(parse(text), expected) << text;
  }
}

TEST_F(Sheet, ListsAllBadRowsTogether) {
  const std::string message = refusal_of(
      [&] { parse("Sample_ID\tPath\nA\tgone.bam\n../B\ta, b.bam\nC\t./a, b.bam\n\ta, b.bam\n"); });
  EXPECT_THAT(message,
              HasSubstr("sheet.txt:2: Path: " + path("gone.bam").string() + ": No such file"));
  EXPECT_THAT(message, HasSubstr("sheet.txt:3: Sample_ID: '../B' cannot be part of a file name"));
  EXPECT_THAT(message, HasSubstr("is already listed on line 3"));
  EXPECT_THAT(message, HasSubstr("sheet.txt:5: Sample_ID: the value is missing"));
}

TEST_F(Sheet, AStrayQuoteNeverSwallowsARow) {
  write("a.bam", "");
  write("b.bam", "");
  for (const char* text : {"Sample_ID\tPath\tNote\nA\ta.bam\t\"\nB\tb.bam\t\"\n",
                           "Sample_ID,Path,Note\nA,a.bam,\"thin\nB,b.bam,5\" tube\n",
                           "Note;Sample_ID;Path\r\";A;a.bam\r\";B;b.bam\r",
                           "Sample_ID Path Note\nA a.bam \"\nB b.bam \"\n",
                           "Sample_ID,Path,Note\nA,a.bam,\"\nB,b.bam,\n",
                           "Sample_ID\tx\tPath\ty\tz\nA\t\"1\ta.bam\t2\"\tb.bam\n"}) {
    EXPECT_THAT(refusal_of([&] { parse(text); }), ::testing::ContainsRegex("sheet.txt:2: .*quote"))
        << text;
  }
  EXPECT_EQ(parse("Sample_ID,Path,Note\nA,a.bam,5\" tube\nB,b.bam,\"thin,\nredo\"\n").size(), 2);
}

TEST_F(Sheet, RefusesWhatIsAmbiguous) {
  EXPECT_THAT(refusal_of([&] { parse("Sample_ID,Path\nA,a, b.bam\n"); }),
              HasSubstr("sheet.txt:2: the row has 3 cells"));
  EXPECT_THAT(refusal_of([&] { parse("Sample\tPath\nA\ta, b.bam\n"); }),
              HasSubstr("there is no column Sample_ID"));
  EXPECT_THAT(refusal_of([&] { parse("Sample_ID\tPath\tpath\n"); }),
              HasSubstr("two columns named Path"));
  EXPECT_THAT(refusal_of([&] { parse(std::string("S\0a\0", 4)); }), HasSubstr("is not UTF-8"));
}

}  // namespace ccsflow::test
