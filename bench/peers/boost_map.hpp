#pragma once

// Boost's fastest hash map, which depends on its version.

#include <boost/version.hpp>
#if BOOST_VERSION >= 108100
#include <boost/unordered/unordered_flat_map.hpp>
#else
#include <boost/unordered_map.hpp>
#endif

#include <copse/key.hpp>

namespace bench {

#if BOOST_VERSION >= 108100
template <class K>
using boost_map = boost::unordered_flat_map<K, copse::row>;
inline constexpr const char* boost_map_name = "boost::unordered_flat_map";
#else
template <class K>
using boost_map = boost::unordered_map<K, copse::row>;
inline constexpr const char* boost_map_name = "boost::unordered_map";
#endif

}  // namespace bench
