import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RebalanceInProgressException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/**
 * Runs stock Java consumers for the mixed-group tests, so that one JVM serves them all.
 *
 * <p>It prints a loopback address and runs one consumer for each connection to it, until standard
 * input closes. The test sends a line of settings; the consumer then sends one line per event and
 * waits for a reply, so the test has seen a revocation before the consumer rejoins.
 */
public class Members {
    record Settings(List<String> topics, Map<String, String> config) {}

    record Position(String topic, int partition, long offset) {}

    record Event(String kind, List<Position> positions, String error) {}

    static final ObjectMapper JSON = new ObjectMapper();

    public static void main(String[] args) throws IOException {
        var server = new ServerSocket(0, 50, InetAddress.getByName("127.0.0.1"));
        new Thread(() -> accept(server)).start();
        System.out.println("127.0.0.1:" + server.getLocalPort());
        System.in.transferTo(OutputStream.nullOutputStream());
        System.exit(0);
    }

    static void accept(ServerSocket server) {
        try {
            while (true) {
                new Thread(new Member(server.accept())).start();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static class Member implements Runnable, ConsumerRebalanceListener {
        final Socket socket;
        final BufferedReader in;
        final PrintWriter out;
        KafkaConsumer<byte[], byte[]> consumer;

        Member(Socket socket) throws IOException {
            this.socket = socket;
            in = new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
            out = new PrintWriter(socket.getOutputStream(), true, StandardCharsets.UTF_8);
        }

        @Override
        public void run() {
            try (socket) {
                try {
                    consume(JSON.readValue(in.readLine(), Settings.class));
                } catch (RuntimeException e) {
                    report(new Event("failed", List.of(), e.toString()));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        void consume(Settings settings) {
            var config = new HashMap<String, Object>(settings.config());
            consumer = new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
            try {
                consumer.subscribe(settings.topics(), this);
                boolean wanted = true;
                while (wanted) {
                    var read = new ArrayList<Position>();
                    for (var record : consumer.poll(Duration.ofMillis(100))) {
                        read.add(new Position(record.topic(), record.partition(), record.offset()));
                    }
                    wanted = report(new Event("read", read, ""));
                }
            } finally {
                consumer.close();
            }
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            report("assigned", partitions);
        }

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            try {
                consumer.commitSync();
            } catch (RebalanceInProgressException e) {
                // It is closing in mid-rebalance. The test sees any record that is read twice.
            }
            report("revoked", partitions);
        }

        void report(String kind, Collection<TopicPartition> partitions) {
            report(new Event(kind, partitions.stream().map(p -> new Position(p.topic(), p.partition(), 0)).toList(), ""));
        }

        /** Returns whether the test wants this member to stay in the group. */
        boolean report(Event event) {
            try {
                out.println(JSON.writeValueAsString(event));
                return "stay".equals(in.readLine());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }
}
