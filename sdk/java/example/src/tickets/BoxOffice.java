package tickets;

public final class BoxOffice {
    private final Stock stock;

    public BoxOffice(Stock stock) {
        this.stock = stock;
    }

    public synchronized void sell() {
        int left = stock.read();
        if (left > 0) {
            stock.write(left - 1);
        }
    }
}
