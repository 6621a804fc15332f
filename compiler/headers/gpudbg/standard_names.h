// libcu++ repeats the C++ library in cuda::std. Its constexpr parts work in device code as they are.
#pragma once

namespace cuda {
namespace std {
using namespace ::std;
}
} // namespace cuda
