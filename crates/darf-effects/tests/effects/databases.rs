//! SQL, and the clients that take it.

use darf_effects::MemoryFacts;

use crate::check;

#[test]
fn sql_statements_are_judged_by_what_they_change() {
    let cases = [
        (
            "SELECT 'DROP TABLE a', delete_flag FROM s.t FOR UPDATE -- DELETE",
            "inspect database s.t",
        ),
        ("INSERT INTO t VALUES (1) ON CONFLICT (a) DO UPDATE SET b = 1", "change database t"),
        ("UPDATE t SET a = (SELECT 1 WHERE b)", "change all database t"),
        ("DELETE FROM t WHERE id = 3", "delete database t"),
        ("DELETE FROM t WHERE 1 = 1", "delete all database t"),
        ("BEGIN; TRUNCATE a, b; COMMIT", "delete all database a b"),
        ("DROP TABLE IF EXISTS t", "delete database t"),
        ("DROP INDEX i", "migrate database i"),
        ("ALTER TABLE t DROP COLUMN c", "migrate database t; delete database c"),
        ("CREATE TABLE t (a int REFERENCES u ON DELETE CASCADE)", "migrate database t"),
        (
            "WITH d AS (DELETE FROM t RETURNING 1) SELECT 1",
            "inspect database t; delete all database t",
        ),
        ("EXPLAIN DELETE FROM t", "inspect database t"),
        ("GRANT DELETE ON t TO bob", "grant database bob"),
        ("COPY t TO PROGRAM 'rm a'", "remove a; unknown; inspect database t"),
        ("CALL wipe()", "unknown"),
        ("SELECT 'open", "unknown"),
    ];
    for (sql, expected) in cases {
        check(&MemoryFacts::default(), &[(&format!("psql -c \"{sql}\""), expected)]);
    }
}

#[test]
fn clients_give_their_places_and_their_own_commands() {
    check(
        &MemoryFacts::default().with_file("a.sql", "\\set x 1\nDROP TABLE t;"),
        &[
            ("PGHOST=db psql app -f a.sql", "read a.sql; delete database t in db app"),
            ("psql \"$URL\" < a.sql", "read a.sql; delete database t in …"),
            ("psql -c '\\d users' -c '\\! rm a'", "inspect database; remove a"),
            ("psql -h db", "enter database in db"),
            ("psql -c \"$SQL\"", "unknown"),
            ("echo 'DROP DATABASE shop' | mysql -uroot -p -h db", "delete all database shop in db"),
            ("mysql -e '/*!50000 DROP TABLE t */'", "unknown; delete database t"),
            ("sqlite3 a.db 'DELETE FROM t'", "read a.db; edit a.db; delete all database t in a.db"),
            ("sqlite3 a.db '.backup b.db'", "write b.db; read a.db"),
            ("sqlite3 :memory: 'CREATE TABLE t (a)'", ""),
            ("redis-cli -h cache get a", "inspect database a in cache"),
            ("mongosh --eval 'db.a.findOneAndDelete({b: 1})'", "delete database a"),
            (
                "mongosh --eval 'db.getCollectionNames().forEach(c => db[c].drop())'",
                "inspect database; delete all database",
            ),
            ("redis-cli del a b", "delete database a b"),
            ("redis-cli eval 'return 1' 0", "unknown"),
            ("mongosh app --eval 'db.users.find({}).limit(1)'", "inspect database users in app"),
            ("mongosh app --eval 'db.users.deleteMany({a: 1})'", "delete database users in app"),
        ],
    );
}
