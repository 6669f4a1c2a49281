#include "frontends/ge/layouts.h"

#include <array>

namespace graphlens::ge {

std::string_view layout_numbered(std::int64_t number) {
  static constexpr auto names = std::to_array<std::string_view>({"NCHW",
                                                                 "NHWC",
                                                                 "ND",
                                                                 "NC1HWC0",
                                                                 "FRACTAL_Z",
                                                                 "NC1C0HWPAD",
                                                                 "NHWC1C0",
                                                                 "FSR_NCHW",
                                                                 "FRACTAL_DECONV",
                                                                 "C1HWNC0",
                                                                 "FRACTAL_DECONV_TRANSPOSE",
                                                                 "FRACTAL_DECONV_SP_STRIDE_TRANS",
                                                                 "NC1HWC0_C04",
                                                                 "FRACTAL_Z_C04",
                                                                 "CHWN",
                                                                 "DECONV_SP_STRIDE8_TRANS",
                                                                 "HWCN",
                                                                 "NC1KHKWHWC0",
                                                                 "BN_WEIGHT",
                                                                 "FILTER_HWCK",
                                                                 "LOOKUP_LOOKUPS",
                                                                 "LOOKUP_KEYS",
                                                                 "LOOKUP_VALUE",
                                                                 "LOOKUP_OUTPUT",
                                                                 "LOOKUP_HITS",
                                                                 "C1HWNCoC0",
                                                                 "MD",
                                                                 "NDHWC",
                                                                 "FRACTAL_ZZ",
                                                                 "FRACTAL_NZ",
                                                                 "NCDHW",
                                                                 "DHWCN",
                                                                 "NDC1HWC0",
                                                                 "FRACTAL_Z_3D",
                                                                 "CN",
                                                                 "NC",
                                                                 "DHWNC",
                                                                 "FRACTAL_Z_3D_TRANSPOSE",
                                                                 "FRACTAL_ZN_LSTM",
                                                                 "FRACTAL_Z_G",
                                                                 "FORMAT_RESERVED",
                                                                 "ALL",
                                                                 "NULL",
                                                                 "ND_RNN_BIAS",
                                                                 "FRACTAL_ZN_RNN",
                                                                 "NYUV",
                                                                 "NYUV_A",
                                                                 "NCL",
                                                                 "FRACTAL_Z_WINO",
                                                                 "C1HWC0",
                                                                 "FRACTAL_NZ_C0_16",
                                                                 "FRACTAL_NZ_C0_32",
                                                                 "FRACTAL_NZ_C0_2",
                                                                 "FRACTAL_NZ_C0_4",
                                                                 "FRACTAL_NZ_C0_8"});
  const std::uint64_t position = static_cast<std::uint64_t>(number) & 0xffU;
  return position < names.size() ? names[position] : std::string_view();
}

}  // namespace graphlens::ge
