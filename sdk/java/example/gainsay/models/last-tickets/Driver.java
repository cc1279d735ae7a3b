import gainsay.ThreadDriver;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tickets.BoxOffice;
import tickets.Stock;

final class Driver extends ThreadDriver implements Stock {
    private int left = constant("Tickets");
    private final Set<String> sold = new HashSet<>();

    @Override
    protected void setup() {
        BoxOffice office = new BoxOffice(pauseAfter(Stock.class, this, "read"));
        for (String buyer : this.<List<String>>constant("Buyers")) {
            spawn(buyer, office::sell);
        }
    }

    @Override
    public int read() {
        emit("Read", task());
        return left;
    }

    @Override
    public void write(int tickets) {
        emit("Write", task());
        left = tickets;
        sold.add(task());
    }

    @Override
    protected Map<String, ?> state() {
        return Map.of("left", left, "sold", sold);
    }
}
