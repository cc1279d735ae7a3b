module counter

go 1.19

require gainsay v0.0.0

replace gainsay => ../../../../sdk/go
