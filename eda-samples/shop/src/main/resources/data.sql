insert into stock_item (sku, available)
select sku, available
from (values ('coffee', 100000), ('tea', 100000), ('grinder', 3)) as opening (sku, available)
where not exists (select 1 from stock_item);
