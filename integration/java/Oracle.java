import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Assignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.GroupSubscription;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.RebalanceProtocol;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.Subscription;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.RangeAssignor;
import org.apache.kafka.clients.consumer.RoundRobinAssignor;
import org.apache.kafka.clients.consumer.StickyAssignor;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;

/**
 * Asks Kafka's own assignors for plans. Each line of input is a protocol name and a scenario, in
 * JSON; each line of output is the result of one round, by member id and topic.
 */
public class Oracle {
    record Question(String protocol, Scenario scenario) {}

    @JsonIgnoreProperties("version")
    record Scenario(List<Topic> topics, List<Member> members) {}

    record Topic(String name, int partitions, List<List<String>> racks) {}

    record Member(
            String id,
            @JsonProperty("instance_id") String instanceId,
            String rack,
            List<String> topics,
            int generation,
            Map<String, List<Integer>> claims) {}

    public static void main(String[] args) throws IOException {
        var json = new ObjectMapper();
        var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        var out = new PrintWriter(System.out, true, StandardCharsets.UTF_8);
        for (String line; (line = in.readLine()) != null; ) {
            out.println(json.writeValueAsString(answer(json.readValue(line, Question.class))));
        }
    }

    static Map<String, Map<String, List<Integer>>> answer(Question question) {
        var subscriptions = new LinkedHashMap<String, Subscription>();
        for (var member : question.scenario().members()) {
            subscriptions.put(member.id(), subscription(member, assignor(question.protocol())));
        }
        var result = assignor(question.protocol()).assign(cluster(question.scenario()), new GroupSubscription(subscriptions));

        var plan = new TreeMap<String, Map<String, List<Integer>>>();
        result.groupAssignment().forEach((id, assignment) -> {
            var held = new TreeMap<String, List<Integer>>();
            for (var partition : assignment.partitions()) {
                held.computeIfAbsent(partition.topic(), topic -> new ArrayList<>()).add(partition.partition());
            }
            held.values().forEach(numbers -> numbers.sort(null));
            plan.put(id, held);
        });
        return plan;
    }

    static ConsumerPartitionAssignor assignor(String protocol) {
        return switch (protocol) {
            case "range" -> new RangeAssignor();
            case "roundrobin" -> new RoundRobinAssignor();
            case "sticky" -> new StickyAssignor();
            case "cooperative-sticky" -> new CooperativeStickyAssignor();
            default -> throw new IllegalArgumentException("unknown protocol " + protocol);
        };
    }

    /** Builds what a Java consumer would send: its own assignor writes the user data. */
    @SuppressWarnings("removal") // ConsumerGroupMetadata has no other public source
    static Subscription subscription(Member member, ConsumerPartitionAssignor own) {
        var claims = new ArrayList<TopicPartition>();
        int generation = -1;
        if (member.claims() != null) {
            member.claims().forEach((topic, numbers) -> numbers.forEach(n -> claims.add(new TopicPartition(topic, n))));
            generation = member.generation();
            own.onAssignment(new Assignment(claims), new ConsumerGroupMetadata("group", generation, member.id(), Optional.empty()));
        }
        boolean cooperative = own.supportedProtocols().contains(RebalanceProtocol.COOPERATIVE);
        var subscription = new Subscription(
                member.topics(),
                own.subscriptionUserData(Set.copyOf(member.topics())),
                cooperative ? claims : List.of(),
                generation,
                Optional.ofNullable(member.rack()));
        subscription.setGroupInstanceId(Optional.ofNullable(member.instanceId()));
        return subscription;
    }

    /** Builds a cluster with one broker in each rack; the empty rack is a broker that has none. */
    static Cluster cluster(Scenario scenario) {
        var brokers = new HashMap<String, Node>();
        var partitions = new ArrayList<PartitionInfo>();
        for (var topic : scenario.topics()) {
            for (int p = 0; p < topic.partitions(); p++) {
                var racks = topic.racks() == null ? List.of("") : topic.racks().get(p);
                var replicas = new Node[racks.size()];
                for (int i = 0; i < replicas.length; i++) {
                    replicas[i] = brokers.computeIfAbsent(
                            racks.get(i), rack -> new Node(brokers.size(), "broker.invalid", 0, rack.isEmpty() ? null : rack));
                }
                partitions.add(new PartitionInfo(topic.name(), p, replicas.length == 0 ? null : replicas[0], replicas, replicas));
            }
        }
        return new Cluster("cluster", brokers.values(), partitions, Set.of(), Set.of());
    }
}
