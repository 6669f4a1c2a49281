// Under a sanitizer, the headers of Abseil and Protobuf lay out their classes in another way than the
// libraries that we link were built with. So they are not told of it.
#if __has_include(<absl/base/config.h>)
#include <absl/base/config.h>
#undef ABSL_HAVE_ADDRESS_SANITIZER
#undef ABSL_HAVE_THREAD_SANITIZER
#endif
