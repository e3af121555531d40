import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.GroupSubscription;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.clients.consumer.RoundRobinAssignor;
import org.apache.kafka.clients.consumer.StickyAssignor;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.message.JoinGroupResponseData;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.requests.MetadataResponse;

/** Times Kafka's own assignors, bytes in to bytes out. worker.go describes the requests. */
public final class Worker {
    private static final short METADATA_VERSION = 7;
    private static final short JOIN_VERSION = 5;

    private final String protocol;
    private final Cluster cluster;
    private final JoinGroupResponseData join;

    /** Keeps the output alive, so that the compiler cannot drop its encoding. */
    private Map<String, ByteBuffer> sync;

    private Worker(String protocol, String path) throws IOException {
        this.protocol = protocol;
        cluster = MetadataResponse.parse(read(path + ".metadata"), METADATA_VERSION).buildCluster();
        join = new JoinGroupResponseData(read(path + "." + protocol + ".join"), JOIN_VERSION);
    }

    public static void main(String[] args) throws IOException {
        if (args.length > 0) {
            var kafka = new Properties();
            kafka.load(Worker.class.getResourceAsStream("/kafka/kafka-version.properties"));
            System.out.println("kafka-clients " + kafka.getProperty("version") + " on Java " + System.getProperty("java.version"));
            return;
        }
        var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Worker worker = null;
        try {
            for (String request; (request = requests.readLine()) != null; ) {
                String[] words = request.split(" ", 3);
                if (words[0].equals("load")) {
                    worker = new Worker(words[1], words[2]);
                    System.gc();
                    System.out.println("ok");
                } else {
                    System.out.println(worker.repeat(Long.parseLong(words[1])));
                }
            }
        } catch (OutOfMemoryError e) {
            System.out.println("over-memory");
        }
    }

    private static ByteBufferAccessor read(String path) throws IOException {
        return new ByteBufferAccessor(ByteBuffer.wrap(Files.readAllBytes(Path.of(path))));
    }

    private String repeat(long atLeastNanos) {
        long start = System.nanoTime();
        long took;
        int calls = 0;
        int placed;
        do {
            placed = lead();
            calls++;
            took = System.nanoTime() - start;
        } while (took < atLeastNanos);

        int partitions = cluster.topics().stream().mapToInt(cluster::partitionCountForTopic).sum();
        if (placed == 0 || placed != partitions && !protocol.equals("cooperative-sticky")) {
            throw new IllegalStateException("the plan has " + placed + " of " + partitions + " partitions");
        }
        return calls + " " + took;
    }

    /** Leads one rebalance, and returns how many partitions it gave out. */
    private int lead() {
        Map<String, Subscription> subscriptions = new HashMap<>();
        for (var member : join.members()) {
            subscriptions.put(member.memberId(), ConsumerProtocol.deserializeSubscription(ByteBuffer.wrap(member.metadata())));
        }
        Map<String, Assignment> plan = newAssignor().assign(cluster, new GroupSubscription(subscriptions)).groupAssignment();
        sync = new HashMap<>();
        int placed = 0;
        for (var entry : plan.entrySet()) {
            sync.put(entry.getKey(), ConsumerProtocol.serializeAssignment(entry.getValue()));
            placed += entry.getValue().partitions().size();
        }
        return placed;
    }

    private ConsumerPartitionAssignor newAssignor() {
        return switch (protocol) {
            case "cooperative-sticky" -> new CooperativeStickyAssignor();
            case "sticky" -> new StickyAssignor();
            case "range" -> new RangeAssignor();
            case "roundrobin" -> new RoundRobinAssignor();
            default -> throw new IllegalArgumentException("Java has no protocol " + protocol);
        };
    }
}
