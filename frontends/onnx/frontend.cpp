#include "frontends/onnx/frontend.h"
