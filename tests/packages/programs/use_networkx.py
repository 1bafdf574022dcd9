import io
import json

import networkx as nx

club = nx.karate_club_graph()
print(club, nx.diameter(club), round(nx.average_clustering(club), 9))
print(sorted(nx.betweenness_centrality(club).items(), key=lambda pair: -pair[1])[:3])
print([sorted(group) for group in nx.community.greedy_modularity_communities(club)])
print(nx.minimum_spanning_tree(club).size(weight="weight"), nx.dijkstra_path(club, 16, 25))

random_graph = nx.gnp_random_graph(60, 0.1, seed=7, directed=True)
nx.set_edge_attributes(random_graph, 2, "capacity")
print(random_graph, nx.maximum_flow_value(random_graph, 0, 59))
print(list(nx.topological_sort(nx.DiGraph([("a", "b"), ("b", "d"), ("a", "c"), ("c", "d")]))))
print(nx.is_isomorphic(nx.cycle_graph(4), nx.grid_2d_graph(2, 2)))
print(nx.weisfeiler_lehman_graph_hash(club, edge_attr="weight"))
print(json.dumps(nx.adjacency_data(nx.path_graph(3))))

file = io.BytesIO()
nx.write_graphml(club, file)
print(len(file.getvalue()), nx.parse_graphml(file.getvalue()).nodes["33"])
