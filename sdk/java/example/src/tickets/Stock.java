package tickets;

public interface Stock {
    int read();

    void write(int tickets);
}
