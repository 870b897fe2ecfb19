#include "catalog/assets.hpp"

#include <algorithm>

#include "ccsflow/git_blob.hpp"
#include "ccsflow/table.hpp"
#include "support/field.hpp"
#include "support/layout.hpp"
#include "support/process.hpp"
#include "support/toml.hpp"

namespace ccsflow {
namespace {

void download(const Asset& asset, const fs::path& destination) {
  if (!environment("CCSFLOW_OFFLINE").empty()) refuse("CCSFLOW_OFFLINE is set");
  const std::string mirror = environment("CCSFLOW_ASSET_MIRROR");
  const std::string url = mirror.empty() ? asset.url : mirror + "/" + asset.file_name();
  fs::create_directories(destination.parent_path());
  const TemporaryFolder drafts(destination.parent_path(), ".download.");
  const fs::path draft = drafts.path() / asset.file_name();
  fmt::print(stderr, "Downloading {}\n", url);
  const Captured result = capture({layout::bundled_tools() / "ccsflow-download", url, draft});
  if (result.status != 0) refuse("{}", trim(result.output));
  if (git_blob_id(draft) != asset.git_blob) refuse("the download has the wrong checksum");
  fs::rename(draft, destination);
}

}  // namespace

Assets::Assets() {
  const std::string chosen = environment("CCSFLOW_ASSETS");
  folder_ =
      chosen.empty() ? layout::user_cache() / "assets" : absolute_from(fs::current_path(), chosen);
}

std::vector<Asset> Assets::all() const {
  std::vector<Asset> assets;
  for (const auto& entry : fs::directory_iterator(layout::data() / "external_tools/assets")) {
    const Toml manifest = read_toml(entry.path());
    assets.push_back({entry.path().stem(), manifest.at("help").text(), manifest.at("url").text(),
                      manifest.at("git_blob").text()});
  }
  std::ranges::sort(assets, {}, &Asset::name);
  return assets;
}

bool Assets::present(const Asset& asset) const {
  if (!fs::exists(path(asset))) return false;
  if (git_blob_id(path(asset)) != asset.git_blob) {
    refuse(
        "{} is damaged or is not the published file: its checksum differs. Delete it, or replace "
        "it with {}",
        path(asset).string(), asset.url);
  }
  return true;
}

fs::path Assets::fetch(const std::string& name) {
  if (verified_.contains(name)) return verified_[name];
  const std::vector<Asset> assets = all();
  const Asset* asset = find_named(assets, name);
  if (!asset) refuse("there is no asset '{}'{}", name, suggestion(name, names_of(assets)));
  if (!present(*asset)) {
    try {
      download(*asset, path(*asset));
    } catch (const std::runtime_error& error) {
      refuse(
          "{} ({}) is not in {} and could not be downloaded: {}\n"
          "  Get it from {}\n"
          "  and put it in that folder, or in another that you name in CCSFLOW_ASSETS.",
          asset->file_name(), asset->help, folder_.string(), error.what(), asset->url);
    }
  }
  return verified_[name] = path(*asset);
}

std::string Assets::resolve(const std::string& file) {
  return file.starts_with(kAssetScheme) ? fetch(file.substr(kAssetScheme.size())).string() : file;
}

}  // namespace ccsflow
