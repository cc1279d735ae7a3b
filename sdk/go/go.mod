module gainsay

go 1.19
