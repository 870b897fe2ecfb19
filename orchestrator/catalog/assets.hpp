#pragma once

#include <map>

#include "support/files.hpp"

namespace ccsflow {

/// A published file, pinned by URL and checksum in external_tools/assets/NAME.toml.
struct Asset {
  std::string name;
  std::string help;
  std::string url;
  std::string git_blob;

  std::string file_name() const { return url.substr(url.rfind('/') + 1); }
};

class Assets {
 public:
  /// The shipped manifests, kept in CCSFLOW_ASSETS or else the user's cache. CCSFLOW_ASSET_MIRROR
  /// replaces the folder part of every URL, and CCSFLOW_OFFLINE forbids downloads.
  Assets();

  std::vector<Asset> all() const;
  fs::path path(const Asset& asset) const { return folder_ / asset.file_name(); }
  /// True if the asset is there. Refuses a damaged copy.
  bool present(const Asset& asset) const;
  /// The verified file, downloaded first if need be.
  fs::path fetch(const std::string& name);
  /// `file` itself, or the fetched asset if it reads "asset:NAME".
  std::string resolve(const std::string& file);

 private:
  fs::path folder_;
  std::map<std::string, fs::path> verified_;
};

}  // namespace ccsflow
