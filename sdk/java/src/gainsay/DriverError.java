package gainsay;

/** A mistake in the driver. It is no {@link Exception}, so that the target's handlers let it through. */
public final class DriverError extends Error {
    private static final long serialVersionUID = 1;

    public DriverError(String message) {
        super(message);
    }
}
