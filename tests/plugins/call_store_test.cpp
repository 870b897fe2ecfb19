#include <random>

#include "lib/mods/pileup.hpp"
#include "lib/mods/site_judge.hpp"
#include "lib/mods/store_writer.hpp"
#include "tests/support/testing.hpp"

namespace ccsflow::test {

using bio::PlacedRead;

class CallStoreFile : public Sandbox {
 protected:
  CallStoreFile() {
    std::mt19937 random(1);
    const auto below = [&](std::uint32_t limit) {
      return static_cast<std::uint32_t>(random() % limit);
    };
    for (std::uint32_t start = 0; reads.size() < 600; start += below(2000)) {
      PlacedRead read{random(),
                      start,
                      start + 1 + below(reads.size() % 50 == 0 ? 900'000 : 20'000),
                      below(3),
                      static_cast<std::uint8_t>(below(3)),
                      below(2) == 0,
                      below(2) == 0};
      for (std::uint32_t at = start + below(99); at < read.end;
           at += below(300) == 0 ? 70'000 : below(100)) {
        const bio::PlacedCall call{at, static_cast<std::uint8_t>(random()),
                                   static_cast<bio::Outcome>(below(bio::kOutcomes)), below(2) == 0,
                                   static_cast<std::uint8_t>(random())};
        (call.usable() ? read.calls : read.unused).push_back(call);
      }
      reads.push_back(std::move(read));
    }
    bio::StoreWriter out(path("a.calls"));
    out.start_contig("empty", 10);
    out.start_contig("chr1", 2'000'000);
    for (const PlacedRead& read : reads) out.add(read);
    out.close({.nanopore = true, .methods = "not UTF-8: \xff"},
              {.reads = 7, .lengths = {{5, 2}}, .skipped = {{"why", 3}}, .uncounted = {"6mA"}});
  }

  std::vector<PlacedRead> reads;
};

TEST_F(CallStoreFile, GivesBackTheReadsOfAnyRange) {
  const bio::CallStore store({path("a.calls")});
  ASSERT_GT(store.find("1")->blocks.size(), 2);
  EXPECT_TRUE(store.settings().nanopore);
  EXPECT_EQ(store.summary().skipped.at("why"), 3);
  EXPECT_EQ(store.find("2"), nullptr);
  std::mt19937 random(2);
  for (int trial = 0; trial < 20; ++trial) {
    const auto start = static_cast<std::int64_t>(trial == 0 ? 0 : random() % 700'000);
    const auto end =
        static_cast<std::int64_t>(trial == 0 ? 2'000'000 : start + 1 + random() % 5000);
    std::vector<PlacedRead> expected;
    std::ranges::copy_if(reads, std::back_inserter(expected), [&](const PlacedRead& read) {
      return read.start < end && read.end > start;
    });
    std::vector<PlacedRead> found;
    store.for_each_read(*store.find("chr1"), start, end,
                        [&](const PlacedRead& read) { found.push_back(read); });
    ASSERT_TRUE(found == expected) << start;
  }
}

TEST_F(CallStoreFile, RefusesDamageAndForeignShards) {
  const std::string whole = read("a.calls");
  const auto refusal = [&](const std::string& bytes) {
    write("b.calls", bytes);
    return refusal_of([&] {
      const bio::CallStore store({path("b.calls")});
      store.for_each_read(store.contigs().at(1), [](const PlacedRead&) {});
    });
  };
  EXPECT_THAT(refusal(whole.substr(0, whole.size() - 3)), HasSubstr("b.calls: this call store is"));
  for (const std::size_t at : {std::size_t{500}, whole.size() / 2, whole.size() - 40}) {
    std::string damaged = whole;
    damaged[at] = static_cast<char>(damaged[at] ^ 1);
    EXPECT_THAT(refusal(damaged), HasSubstr("is damaged")) << at;
  }
  EXPECT_THAT(refusal(std::string(whole).replace(bio::kStoreMagic.size(), 1, "\2")),
              HasSubstr("of version 2"));
  EXPECT_THAT(refusal_of([&] {
                bio::CallStore({path("a.calls"), path("a.calls")});
              }),
              HasSubstr("in another of the stores too"));
}

TEST_F(CallStoreFile, PilesUpEveryUsableCallOnce) {
  std::map<std::uint32_t, std::array<std::uint32_t, 2>> expected;
  for (const PlacedRead& read : reads) {
    for (const bio::PlacedCall& call : read.calls) {
      ++expected[call.position][0];
      expected[call.position][1] += call.methylated() ? 1 : 0;
    }
  }
  decltype(expected) found;
  const bio::CallStore store({path("a.calls")});
  pile_up(store, *store.find("chr1"), {}, [&](const bio::Site& site) {
    ASSERT_TRUE(found.empty() || found.rbegin()->first < site.position);
    found[site.position] = {site.tracks[0].usable(), site.tracks[0].methylated()};
  });
  EXPECT_TRUE(found == expected);
}

TEST(SampleCpg, NeedsTheSupportOfAnAlleleOnBothStrands) {
  for (const bool nanopore : {false, true}) {
    EXPECT_FALSE(bio::is_real_cpg({1, 0}, {1, 0}, nanopore)) << "one read";
    EXPECT_TRUE(bio::is_real_cpg({1, 1}, {1, 1}, nanopore)) << "homozygous, and thin";
    EXPECT_TRUE(bio::is_real_cpg({6, 5}, {15, 15}, nanopore)) << "heterozygous";
    EXPECT_FALSE(bio::is_real_cpg({2, 1}, {15, 15}, nanopore));
    EXPECT_FALSE(bio::is_real_cpg({14, 0}, {15, 15}, nanopore)) << "an error of one strand";
  }
  EXPECT_TRUE(bio::is_real_cpg({3, 3}, {15, 15}, false));
  EXPECT_FALSE(bio::is_real_cpg({3, 3}, {15, 15}, true));
}

}  // namespace ccsflow::test
