# What the scripted model has an agent run: a wrong answer first, and the example's stored one once that is rejected.
set -eu
model=gainsay/models/overlapping-updates
finding=$model/findings/NothingLost
if [ "$1" = 0 ]; then
    echo "thinking" >notes.txt
    "$PLAYED_GAINSAY" task try "$GAINSAY_TASK" || true
    exit
fi
rm notes.txt
case $GAINSAY_TASK in
    model-*) cp -R "$PLAYED_EXAMPLE/gainsay/models" gainsay/ && printf '[bounds]\nruns = 40\n' >>$model/model.toml ;;
    fix-*) git apply "$PLAYED_EXAMPLE/$finding/fix.patch" && cp "$PLAYED_EXAMPLE/$finding/fix.toml" $finding ;;
    review-*) cp "$PLAYED_EXAMPLE/$finding/review.toml" $finding && "$PLAYED_GAINSAY" task submit "$GAINSAY_TASK" ;;
esac
