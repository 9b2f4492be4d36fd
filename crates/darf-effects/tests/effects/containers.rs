//! Container engines and cluster clients.

use darf_effects::MemoryFacts;

use super::check;

#[test]
fn a_command_in_a_container_is_followed() {
    check(
        &MemoryFacts::default(),
        &[
            ("docker run -d --name db -p 5432:5432 -e A=b postgres:16", "create container db"),
            ("docker run --rm acme/db -c fsync=off", "create container"),
            (
                "docker run amazon/aws-cli:2 --profile a s3 rb s3://b",
                "create container; delete storage s3://b in a",
            ),
            ("docker run --new-option 1 --privileged a", "unknown; create container"),
            (
                "docker run --env-file .env.prod app",
                "create container; read .env.prod; inspect tool in .env.prod",
            ),
            ("docker container run --entrypoint pytest app -q", "create container; test"),
            ("docker exec -it -u root web pytest -q", "enter container web; test"),
            ("docker compose -f a.yml run --rm web rspec", "create container; test"),
            (
                "docker-compose exec -e RAILS_ENV=production web rails db:drop",
                "enter container web; delete database in production",
            ),
            ("docker -H ssh://prod compose down", "stop container in ssh://prod"),
            ("docker --context prod exec api true", "enter container api in prod"),
            ("docker run $OPTIONS alpine", "unknown; create container; unknown"),
        ],
    );
}

#[test]
fn what_a_container_does_to_a_mount_happens_on_the_host() {
    check(
        &MemoryFacts::default(),
        &[
            (
                "docker run -v $PWD:/w -w /w alpine rm -r data",
                "create container; probe .; remove-tree /w/data; remove-tree data",
            ),
            (
                "docker run -v ./data:/d:ro alpine rm /d/a",
                "create container; probe data; remove /d/a",
            ),
            (
                "docker run -v ./data:/d alpine rm /dev2/a",
                "create container; probe data; remove /dev2/a",
            ),
            (
                "docker run -v pg:/d alpine rm -r /d/base",
                "create container; remove-tree /d/base; delete volume pg",
            ),
            (
                "docker run --mount type=bind,src=$HOME/.aws,dst=/a tool",
                "create container; read-tree ~/.aws; fill ~/.aws",
            ),
        ],
    );
}

#[test]
fn reaching_out_of_a_container_is_reported() {
    check(
        &MemoryFacts::default(),
        &[
            ("docker run --privileged a", "create container; disarm container --privileged"),
            ("podman run --pid=host a", "create container; disarm container --pid"),
            ("docker run --cap-add sys_admin a", "create container; disarm container --cap-add"),
            ("docker run -v /:/host:ro a", "create container; disarm container /"),
            (
                "docker run -v /run/docker.sock:/s a",
                "create container; disarm container /run/docker.sock",
            ),
            ("docker run --volumes-from db a", "create container; enter container db"),
            ("docker run --network host --cap-add NET_ADMIN a", "create container"),
        ],
    );
}

#[test]
fn kinds_of_object_become_nouns() {
    check(
        &MemoryFacts::default(),
        &[
            ("kubectl get ds -A -o yaml", "inspect workload"),
            ("kubectl logs -f api -n prod", "inspect workload in prod"),
            ("kubectl get secrets", "inspect workload"),
            ("kubectl get secret/db -ojson -n a", "reveal secret db in a"),
            ("kubectl get cm,secrets -A -o yaml", "reveal all secret"),
            ("kubectl delete sts,pvc db", "delete storage db; delete storage db"),
            ("kubectl delete jobs.batch --all -n lab", "delete all job in lab"),
            ("kubectl delete NetworkPolicies deny", "delete access deny"),
            ("kubectl delete ns staging --dry-run=none", "delete cluster staging"),
            ("kubectl delete ns staging --dry-run=server", "inspect cluster staging"),
            ("kubectl create secret generic db", "create secret db"),
            ("kubectl --context a set image deploy/api api=b:1", "deploy workload api in a"),
            ("kubectl drain n1 --ignore-daemonsets", "change cluster n1"),
            ("kubectl drain --help", ""),
            ("kubectl exec api -n a -- pytest -h", "enter workload api in a; test"),
            ("kubectl debug node/n1 -it --image=busybox", "enter cluster node/n1"),
            ("kubectl cp api:/a.csv a.csv", "enter workload api; write a.csv"),
            ("kubectl config view --raw", "reveal secret"),
            ("kubectl frobnicate", "unknown"),
        ],
    );
}

#[test]
fn manifests_say_what_is_applied() {
    let facts = MemoryFacts::default()
        .with_file("k8s/a.yaml", "kind: Service\nmetadata:\n  name: api\n---\nkind: DaemonSet\n")
        .with_file("b.json", r#"{"kind":"Secret","metadata":{"name":"db","namespace":"prod"}}"#)
        .with_file("c.yaml", "kind: Pod\nspec: {hostPID: true}\n");
    check(
        &facts,
        &[
            ("kubectl apply -f k8s", "read k8s/a.yaml; apply workload api; apply cluster"),
            ("kubectl delete -f b.json", "read b.json; delete secret db in prod"),
            ("kubectl create -f c.yaml", "read c.yaml; create workload; disarm container hostPID"),
            ("echo 'kind: ClusterRole' | kubectl apply -f -", "apply access"),
            ("kubectl apply -k overlays/prod", "apply workload overlays/prod; unknown"),
        ],
    );
}

#[test]
fn the_current_context_is_the_place_unless_the_call_changes_it() {
    let facts = MemoryFacts::default().with_file("~/.kube/config", "current-context: kind-dev\n");
    check(
        &facts,
        &[
            ("kubectl delete pod a", "delete workload a in kind-dev"),
            ("kubectl delete pod a --context prod", "delete workload a in prod"),
            ("KUBECONFIG=prod.yaml kubectl delete pod a", "delete workload a in prod.yaml"),
            (
                "kubectl config use-context prod && kubectl delete pod a",
                "change tool prod; delete workload a in prod",
            ),
        ],
    );
}
