# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash

cat >in <<'EOF'
create table item(id integer primary key, name text, kind integer, weight real);
with recursive n(i) as (select 1 union all select i + 1 from n where i < 3000)
	insert into item select i, printf('item %x', i * 7919 % 10007), i % 37, i * 0.37 from n;
create index by_name on item(name);
select kind, count(*), avg(weight), max(name) from item group by kind order by 3;
select count(*) from item a join item b on a.kind = b.id where a.name like '%a%';
select name, sum(kind) over (order by name rows 5 preceding) from item limit 1000;
update item set name = upper(name) where kind < 9;
select json_group_array(name) from item where kind = 3;
delete from item where id % 3 = 0;
vacuum;
pragma integrity_check;
EOF
rm -f items
profile /corpus/bin/sqlite3 -bail items <in
