" The language server colours the names.
syntax match onnxtxtNumber /-\=\<\d\+\%(\.\d*\)\=\%([eE][-+]\=\d\+\)\=/
syntax match onnxtxtType /\<\%(b\=float\w*\|double\|u\=int\d\+\|bool\|string\|complex\d\+\|seq\|map\|optional\)\>/
syntax region onnxtxtString start=/"/ skip=/\\./ end=/"/ oneline
syntax match onnxtxtComment /#.*/

highlight default link onnxtxtNumber Number
highlight default link onnxtxtType Type
highlight default link onnxtxtString String
highlight default link onnxtxtComment Comment

let b:current_syntax = "onnxtxt"
