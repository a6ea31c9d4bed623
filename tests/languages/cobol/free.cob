>>source format free
identification division.
program-id. taxcalc.
data division.
linkage section.
01 amount pic 9(5).
procedure division using amount.
main.
    *> decoy
    perform apply-rate
    goback.
apply-rate.
    display "decoy"
    compute amount = amount * 2.
end program taxcalc.
