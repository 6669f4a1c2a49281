#include "tests/unit/onnx_text/text_generator.h"

#include <map>
#include <random>
#include <string_view>
#include <vector>

namespace graphlens::onnx {
namespace {

/// `$X` stands for one of the forms of rule X, and a space for any blank. A rule's first form ends recursion.
const std::map<char, std::vector<std::string_view>>& grammar() {
  static const std::map<char, std::vector<std::string_view>> rules{
      {'M', {"$G", "< ir_version : $i , opset_import : [ $s : $i ] > $G", "< doc_string : $s > $G $F $F"}},
      {'F', {"$n ( ) => ( $d ) { $B }", "< domain : $s > $n < p , $A > ( $D ) => ( $D ) < $D > { $B }"}},
      {'G', {"g ( ) => ( $D ) { $B }", "g ( $D , $W ) => ( $D ) < $W , $D > { $B }", "g => ( ) { }"}},
      {'D', {"$d", "$d , $D"}},
      {'d', {"$n", "$T $n", "$T $n"}},
      {'T', {"$t", "$t [ ]", "$t [ $S ]", "seq ( $T )", "optional ( $T )", "map ( $t , $T )"}},
      {'t', {"float", "int64", "bool", "string", "bfloat16", "uint2", "float8e5m2fnuz", "complex128"}},
      {'S', {"$i", "?", "$n", "$S , $S"}},
      {'W', {"float [ 2 ] w = { $f , $i }", "int64 w = { $i }", "double [ 1 ] w = [ $s : $s ]", "$W , $W"}},
      {'B', {"", "$N $B", "$N $N $B"}},
      {'N', {"$L = $o ( $L )", "[ $n ] $L = $o < $A > ( $L )", "$L = $o ( ) < $A >"}},
      {'L', {"$n", "$n , $L", "$n , , $n"}},
      {'o', {"Add", "com.example.Op", "local.f:v2"}},
      {'A', {"a = $V", "a : float = $i", "a : ints = [ ]", "a : graph = $G", "a : int = @ $n", "$A , $A"}},
      {'V', {"$i", "$f", "$s", "[ $i , $i ]", "[ $f , $i ]", "[ $s ]", "$T", "$G", "uint8 [ 1 ] { 7 }"}},
      {'n', {"x", "_y1", "Name", "$s"}},
      {'s', {R"("")", R"("a/b.c")", R"("q\"\\")", R"("é#{")"}},
      {'i', {"0", "-1", "007", "9223372036854775807"}},
      {'f', {"1.5", "-2.", "1e-5", "3.25E+2", "inf", "-nan"}},
      {' ', {" ", " ", " ", " ", "\n", "\t", "\n  ", " # \"(\n"}},
  };
  return rules;
}

void expand(char rule, int depth, std::mt19937& random, std::string& text) {
  constexpr int deepest = 9;
  const auto& forms = grammar().at(rule);
  const std::string_view form = depth > deepest ? forms.front() : forms[random() % forms.size()];
  for (std::size_t i = 0; i < form.size(); ++i) {
    if (form[i] == '$') {
      expand(form[++i], depth + 1, random, text);
    } else if (form[i] == ' ' && rule != ' ') {
      expand(' ', 0, random, text);
    } else {
      text += form[i];
    }
  }
}

}  // namespace

std::string generate_text(unsigned seed) {
  std::mt19937 random(seed);
  std::string text;
  expand('M', 0, random, text);
  return text;
}

std::string mutate_text(std::string text, unsigned seed) {
  constexpr std::string_view strays = "()<>[]{},=:\"\\#@.-?1x \n\xFF";
  std::mt19937 random(seed);
  for (auto slips = 1 + (random() % 3); slips > 0 && !text.empty(); --slips) {
    const std::size_t at = random() % text.size();
    switch (random() % 7) {
      case 0: text.resize(at); break;
      case 1: text.insert(at, text.substr(at, random() % 20)); break;
      case 2: text.erase(at, random() % 20); break;
      case 3:
      case 4: text.erase(at, 1); break;
      default: text.insert(at, 1, strays[random() % strays.size()]);
    }
  }
  return text;
}

}  // namespace graphlens::onnx
