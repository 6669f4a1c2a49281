" For the sides of a comparison, which the language server does not colour.
syntax match graphlensKeyword /^\s*\zs\%(model\|graph\|function\|input\|weight\|output\)\ze\%( \|$\)/
syntax match graphlensOp /[^ (]\+\ze(/
syntax match graphlensType /\%(: \)\@2<=\h\w*/
syntax region graphlensString start=/"/ skip=/\\./ end=/"/ oneline
syntax match graphlensComment /\%(^\|\s\)\zs# .*/

highlight default link graphlensKeyword Keyword
highlight default link graphlensOp Function
highlight default link graphlensType Type
highlight default link graphlensString String
highlight default link graphlensComment Comment

let b:current_syntax = "graphlens"
