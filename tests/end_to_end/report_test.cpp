#include "tests/support/testing.hpp"

namespace ccsflow::test {

class ResultsPage : public Sandbox {
 protected:
  void SetUp() override {
    REQUIRE_DATA();
    REQUIRE_COMMAND("command -v chromium");
  }

  /// Opens the page with no network, runs `script` in it, and gives what that returns.
  std::string in_browser(const std::string& page, const std::string& script) const {
    write("probe.html",
          read(page) +
              "<script>const one = s => document.querySelector(s), all = s => "
              "[...document.querySelectorAll(s)];"
              "let answer; try { answer = (() => {" +
              script +
              "})(); } catch (error) { answer = error; }"
              "document.documentElement.textContent = '<<' + answer + '>>';</script>");
    const std::string dom =
        ok("chromium --headless --no-sandbox --disable-gpu --host-resolver-rules='MAP * ~NOTFOUND' "
           "--user-data-dir=profile --dump-dom probe.html 2> /dev/null");
    const std::size_t start = dom.find("&lt;&lt;");
    return start == dom.npos ? dom : dom.substr(start + 8, dom.rfind("&gt;&gt;") - start - 8);
  }
};

TEST_F(ResultsPage, ShowsSnurfAndKeepsUsersTextAsText) {
  unaligned_sample("snurf");
  ok("sed 's#PWAR5#</script><img src=x onerror=document.title=1>#' $DATA/hifi/snurf/imprinted.tsv "
     "> regions.tsv;"
     "ccsflow run ccsmethphase --input sheet.tsv --genome $DATA/hifi/snurf/ref.fa "
     "--imprinted_regions regions.tsv --outdir out");
  const std::string page = "out/test/report.html";
  const std::string text =
      in_browser(page, "return document.body.innerText.replaceAll('\\n', ' ')");
  for (const char* expected :
       {"1 confident regions", "allele_specific", "maternal\tpaternal\t0.999", "36 reads",
        "phase-block N50", "100.0% of mapped reads tagged", "Call probabilities",
        "without 5mC calls", "ccsflow 0.", "minimap2 2.", "&lt;/script&gt;&lt;img src=x"}) {
    EXPECT_THAT(text, HasSubstr(expected));
  }
  // Nothing is loaded, and the methylated haplotype's reads are drawn red and the other's blue.
  EXPECT_EQ(in_browser(page, R"js(
      const canvas = one('canvas'), {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      let red = 0, blue = 0;
      for (let i = 0; i < data.length; i += 4) { red += data[i] > data[i + 1] + 120; blue += data[i + 2] > data[i] + 140 && data[i + 2] > 190; }
      all('#imprinting tbody tr')[1].click();
      return [all('[src], [href]').length, red > 20000, blue > 20000, all('.locus select')[1].selectedIndex];)js"),
            "0,true,true,1");
}

TEST_F(ResultsPage, StaysSmallAndSortsWithManyRegionsAndSamples) {
  std::string dmrs =
      "chrom\tstart\tend\tcpgs\thp1_methylation\thp2_methylation\tdifference\tphase_set\thp1_"
      "reads\thp2_reads\tp\tq\n";
  std::string intervals;
  for (int i = 0; i < 15'000; ++i) {
    dmrs += fmt::format(
        "chr11_1230001_1450000\t{}\t{}\t{}\t0.8123\t0.1234\t0.6889\t12953\t15\t15\t{:.3e}\t0.01\n",
        10'000 + 12 * i, 12'000 + 12 * i, i * 7919 % 15'000, 1e-9 * (i + 1));
    if (i < 205) {
      intervals += fmt::format("chr11_1230001_1450000\t{}\t{}\n", 900 * i + 9000, 900 * i + 16'000);
    }
  }
  write("dmrs.tsv", dmrs);
  write("intervals.bed", intervals);
  ok("in=(--reads $DATA/hifi/chr11/reads.bam --reference $DATA/hifi/chr11/ref.fa); ccsflow stage "
     "imprinting.report ${in[@]} --regions intervals.bed;"
     "ccsflow stage report.sample ${in[@]} --dmrs dmrs.tsv --imprinting imprinting.tsv; ccsflow "
     "stage report.page --samples sample.json;"
     "ccsflow stage report.page $(printf -- '--samples sample.json %.0s' {1..12}) --outdir many");
  EXPECT_LT(fs::file_size(path("report.html")), 15'000'000);
  EXPECT_LT(fs::file_size(path("many/report.html")), 15'000'000);
  EXPECT_EQ(in_browser("report.html", R"js(
      const top = column => one('#dmrs tbody tr').cells[column].textContent, seen = [];
      for (const column of [3, 3, 10, 10]) { all('#dmrs th')[column].click(); seen.push(top(column)); }
      Object.assign(one('#dmrs input'), {value: ' 189988 '}).oninput();
      return [...seen, one('#dmrs .bar span').textContent, all('.locus option').length, all('tr').length < 100];)js"),
            "0,14999,1.000e-09,1.500e-05,1 to 1 of 1,255,true");
  EXPECT_THAT(in_browser("many/report.html", "return one('#dmrs .bar span').textContent"),
              HasSubstr("the results folder has all 15000"));
}

}  // namespace ccsflow::test
