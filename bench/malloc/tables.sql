-- Builds, indexes and joins a table in memory.
CREATE TABLE orders(id INTEGER PRIMARY KEY, customer TEXT, note TEXT, amount INTEGER);
WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 300000)
INSERT INTO orders
SELECT n, 'customer' || (n * 7919 % 20011), printf('%.*c', n % 90, 'x'), n * 31 % 1000 FROM numbers;
CREATE INDEX by_customer ON orders(customer);
SELECT count(*), max(length(notes))
FROM (SELECT group_concat(upper(note)) AS notes FROM orders GROUP BY customer);
SELECT sum(a.amount) FROM orders a JOIN orders b USING (customer) WHERE a.id % 20 = 0;
